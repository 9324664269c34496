"""What members and API keys may do."""

from django.db import models


class Right(models.TextChoices):
    """What a member's role, or an API key's scopes, allow within one organisation."""

    READ = "read", "Read reports and incidents"
    TRIAGE = "triage", "Triage incidents and record fixes"
    INTAKE = "intake", "Relay reports from your server"
    RELEASE = "release", "Record models and releases, and land their fixes"
    MANAGE = "manage", "Manage members, keys and webhooks"
