from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.module_loading import autodiscover_modules


class CoreConfig(AppConfig):
    name = "core"

    def ready(self) -> None:
        from core.log import guards

        post_migrate.connect(guards.install, sender=self)
        autodiscover_modules("tasks")
