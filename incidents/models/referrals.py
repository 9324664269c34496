"""Tables of referrals up the supply chain, and of the fixes that come back down."""

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from core import clock
from core.models import Audited
from supplychain.models import AIModel, Deployment, Release


class Cause(models.TextChoices):
    MODEL = "model", _("The model itself")
    MODIFICATION = "modification", _("How the model was modified")
    USE = "use", _("How the model is used")
    SHARED = "shared", _("Shared between the model and the product")


class Referral(Audited):
    """One incident, handed to the provider of one model. A pattern is referred as several."""

    class Answer(models.TextChoices):
        ACCEPTED = "accepted"
        DISPUTED = "disputed"

    incident = models.ForeignKey("Incident", models.PROTECT, related_name="referrals")  # as it was
    pattern = models.ForeignKey("Pattern", models.PROTECT, null=True, related_name="referrals")
    ai_model = models.ForeignKey(AIModel, models.PROTECT, related_name="referrals")
    note = models.TextField(blank=True)
    by_operator = models.BooleanField()
    referred_at = models.DateTimeField(default=clock.now)
    due_on = models.DateField()

    answer = models.CharField(max_length=10, choices=Answer, blank=True)
    cause = models.CharField(max_length=12, choices=Cause, blank=True)
    reason = models.TextField(blank=True)
    answered_at = models.DateTimeField(null=True)  # the first time
    is_relayed = models.BooleanField(default=False)  # the operator entered the provider's answer

    ruled_cause = models.CharField(max_length=12, choices=Cause, blank=True)
    ruling = models.TextField(blank=True)

    upstream_fix = models.ForeignKey(
        "UpstreamFix", models.PROTECT, null=True, related_name="referrals"
    )
    exported_at = models.DateTimeField(null=True)
    reminded_at = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(null=True)

    aspects = {
        "request": (
            "incident_id",
            "pattern_id",
            "ai_model_id",
            "note",
            "by_operator",
            "referred_at",
            "due_on",
        ),
        "answer": ("answer", "cause", "reason", "answered_at", "is_relayed"),
        "ruling": ("ruled_cause", "ruling"),
        "fix": ("upstream_fix_id",),
        "export": ("exported_at",),
        "reminder": ("reminded_at",),
        "withdrawal": ("withdrawn_at",),
    }

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=~Q(answer="disputed", reason=""), name="dispute_has_a_reason"
            ),
            models.CheckConstraint(
                condition=Q(answer="") | ~Q(cause=""), name="answer_names_a_cause"
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("referral", args=[self.pk])

    @property
    def state(self) -> str:
        if self.withdrawn_at:
            return "withdrawn"
        return self.answer or ("overdue" if self.due_on < clock.today() else "open")

    @property
    def is_waiting(self) -> bool:
        return not (self.answer or self.withdrawn_at)

    @property
    def was_late(self) -> bool:
        return bool(self.answered_at and self.answered_at.date() > self.due_on)


class UpstreamFix(Audited):
    """A provider's announcement that one model version fixes a problem in others."""

    title = models.CharField(max_length=200)
    description = models.TextField()
    fixed_model = models.ForeignKey(AIModel, models.PROTECT, related_name="carried_fixes")
    affected: "models.ManyToManyField[AIModel, AffectedModel]" = models.ManyToManyField(
        AIModel, through="AffectedModel", related_name="upstream_fixes"
    )
    announced_at = models.DateTimeField(default=clock.now)
    is_relayed = models.BooleanField(default=False)  # the operator entered it for the provider

    aspects = {"content": ("title", "description", "fixed_model_id", "announced_at", "is_relayed")}

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("upstream_fix", args=[self.pk])


class AffectedModel(Audited):
    upstream_fix = models.ForeignKey(UpstreamFix, models.PROTECT, related_name="+")
    ai_model = models.ForeignKey(AIModel, models.PROTECT, related_name="+")

    aspects = {"link": ("upstream_fix_id", "ai_model_id")}

    class Meta:
        constraints = [models.UniqueConstraint("upstream_fix", "ai_model", name="affected_once")]


class Exposure(Audited):
    """A deployment was found to run an affected model, and was told."""

    upstream_fix = models.ForeignKey(UpstreamFix, models.PROTECT, related_name="exposures")
    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="exposures")
    told_at = models.DateTimeField(default=clock.now)

    aspects = {"notice": ("upstream_fix_id", "deployment_id", "told_at")}

    class Meta:
        constraints = [models.UniqueConstraint("upstream_fix", "deployment", name="told_once")]


class Uptake(Audited):
    """An incident that an upstream fix is meant to end, and the deployment's own fix made of it."""

    upstream_fix = models.ForeignKey(UpstreamFix, models.PROTECT, related_name="uptakes")
    incident = models.ForeignKey("Incident", models.PROTECT, related_name="uptakes")

    # The adoption that was last acted on. Acting only on a change lets a person's decision stand.
    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+")
    adopted_on = models.DateField(null=True)
    fix = models.OneToOneField("Fix", models.PROTECT, null=True, related_name="uptake")

    aspects = {
        "link": ("upstream_fix_id", "incident_id"),
        "landing": ("release_id", "adopted_on", "fix_id"),
    }

    class Meta:
        constraints = [models.UniqueConstraint("upstream_fix", "incident", name="one_uptake")]
