"""The table of what auditors publish."""

from django.db import models
from django.urls import reverse

from audit.models.grants import Grant
from core import clock
from core.models import Audited, Organisation
from incidents.models import Incident


class Finding(Audited):
    """An auditor's words on one organisation, and that organisation's reply."""

    class Withdrawer(models.TextChoices):
        AUDITOR = "auditor"
        OPERATOR = "operator"

    grant = models.ForeignKey(Grant, models.PROTECT, related_name="findings")
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="findings")
    incident = models.ForeignKey(Incident, models.PROTECT, null=True, related_name="findings")
    signed_by = models.CharField(max_length=100)
    written_at = models.DateTimeField(default=clock.now)
    public_at = models.DateTimeField()  # when the grant's notice runs out

    title = models.CharField(max_length=200)
    text = models.TextField()

    reply = models.TextField(blank=True)
    replied_by = models.CharField(max_length=100, blank=True)
    replied_at = models.DateTimeField(null=True)

    withdrawn_at = models.DateTimeField(null=True)
    withdrawn_by = models.CharField(max_length=10, choices=Withdrawer, blank=True)
    withdrawal = models.TextField(blank=True)  # why

    aspects = {
        "identity": (
            "grant_id",
            "organisation_id",
            "incident_id",
            "signed_by",
            "written_at",
            "public_at",
        ),
        "text": ("title", "text"),
        "reply": ("reply", "replied_by", "replied_at"),
        "withdrawal": ("withdrawn_at", "withdrawn_by", "withdrawal"),
    }

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title or f"Finding {self.pk}, withdrawn"

    def get_absolute_url(self) -> str:
        return reverse("finding", args=[self.pk])

    @property
    def is_public(self) -> bool:
        return self.public_at <= clock.now()
