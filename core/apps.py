from django.apps import AppConfig
from django.core import checks
from django.db.backends.signals import connection_created
from django.db.models import CharField, TextField
from django.db.models.signals import post_migrate


class CoreConfig(AppConfig):
    name = "core"

    def ready(self) -> None:
        from core import extensions
        from core.db import folding
        from core.log import guards
        from core.web import panels

        CharField.register_lookup(folding.Folded)
        TextField.register_lookup(folding.Folded)
        connection_created.connect(folding.connect)
        post_migrate.connect(guards.install, sender=self)
        extensions.connect()
        checks.register(extensions.check, "extensions")
        checks.register(panels.check, "extensions")
