"""Tables of audit grants."""

from django.db import models
from django.db.models import Q
from django.urls import reverse

from core import clock
from core.models import Audited, User
from supplychain.models import AIModel, Deployment


class Grant(Audited):
    """Lets an auditor read what its scopes name, through the day `until`. Its terms are fixed."""

    auditor = models.ForeignKey(User, models.PROTECT, related_name="grants")
    given_at = models.DateTimeField(default=clock.now)
    until = models.DateField()
    safe_harbour = models.TextField()
    may_publish = models.TextField()
    notice_days = models.PositiveSmallIntegerField(default=0)  # to reply, before a finding shows
    revoked_at = models.DateTimeField(null=True)
    revocation = models.TextField(blank=True)  # why

    named: list[Deployment | AIModel]  # those of its scopes that a viewer may know of

    aspects = {
        "identity": ("auditor_id", "given_at", "until"),
        "terms": ("safe_harbour", "may_publish", "notice_days"),
        "revocation": ("revoked_at", "revocation"),
    }

    class Meta:
        ordering = ["-id"]

    def get_absolute_url(self) -> str:
        return reverse("grant", args=[self.pk])

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "current" if self.until >= clock.today() else "ended"


class Scope(Audited):
    """One deployment or one AI model that a grant names."""

    grant = models.ForeignKey(Grant, models.PROTECT, related_name="scopes")
    deployment = models.ForeignKey(Deployment, models.PROTECT, null=True, related_name="+")
    ai_model = models.ForeignKey(AIModel, models.PROTECT, null=True, related_name="+")

    aspects = {"link": ("grant_id", "deployment_id", "ai_model_id")}

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(deployment=None, ai_model__isnull=False)
                | Q(ai_model=None, deployment__isnull=False),
                name="scope_names_one_thing",
            )
        ]
