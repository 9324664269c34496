from django.apps import AppConfig


class AuditConfig(AppConfig):
    name = "audit"

    def ready(self) -> None:
        from audit.selectors import granted_deployments
        from core.accounts.selectors import grant_sources

        grant_sources.append(granted_deployments)
