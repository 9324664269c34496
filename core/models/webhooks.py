"""Tables of an organisation's webhooks, and of the messages sent to them."""

import secrets
from urllib.parse import urlsplit

from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models.accounts import Organisation
from core.models.audited import Audited


class Webhook(Audited):
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="webhooks")
    url = models.URLField(max_length=500)
    sealed_secret = models.TextField()
    is_active = models.BooleanField(default=True)

    aspects = {
        "endpoint": ("organisation_id", "url", "sealed_secret"),
        "activity": ("is_active",),
    }

    def __str__(self) -> str:
        """The host alone, since the rest of an address often holds a token."""
        return urlsplit(self.url).netloc

    def get_absolute_url(self) -> str:
        return reverse("webhook", args=[self.pk])


def new_message_id() -> str:
    return f"msg_{secrets.token_hex(16)}"


class Delivery(models.Model):
    """One message to one webhook, and how its attempts went."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.CharField(max_length=40, default=new_message_id)
    type = models.CharField(max_length=60)
    body = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    due_at = models.DateTimeField(null=True, default=timezone.now)  # null once nothing is owed
    is_delivered = models.BooleanField(default=False)
    outcomes = models.JSONField(default=list)  # in our words: a receiver's are never kept

    class Meta:
        indexes = [models.Index(fields=["webhook", "due_at"])]
