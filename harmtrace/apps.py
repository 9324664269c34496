from django.apps import AppConfig
from django.conf import settings
from django.core import checks


class SiteConfig(AppConfig):
    name = "harmtrace"

    def ready(self) -> None:
        from harmtrace import safety

        checks.register(safety.check, checks.Tags.security, deploy=True)
        if settings.REDIS_URL:
            from core.jobs import queue
            from harmtrace import celery

            queue.owed.connect(celery.wake)
