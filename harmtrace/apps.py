from django.apps import AppConfig
from django.conf import settings


class SiteConfig(AppConfig):
    name = "harmtrace"

    def ready(self) -> None:
        if settings.REDIS_URL:
            from core.jobs import queue
            from harmtrace import celery

            queue.wakers.append(celery.wake)
