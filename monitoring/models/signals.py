"""Tables of signals, and of what their tests need beside reports."""

from typing import cast

from django.db import models
from django.db.models import Q
from django.urls import reverse

from core import clock
from core.models import Audited, Organisation, User
from incidents.choices import Domain
from incidents.models import Fix, Incident, Pattern, Report
from supplychain.models import AIModel, Deployment
from supplychain.models.duties import BaseRates


class Signal(Audited):
    """A statistical alarm, or a fix's verdict. What it found never changes once it is raised."""

    class Kind(models.TextChoices):
        SUBGROUP = "subgroup"
        SURGE = "surge"
        UPSTREAM = "upstream"
        FIX = "fix", "Fix verdict"

    class State(models.TextChoices):
        OPEN = "open"
        ACKNOWLEDGED = "acknowledged"
        DISMISSED = "dismissed"

    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=200, unique=True)  # names the finding, so it is raised once
    raised_at = models.DateTimeField(default=clock.now)
    facts = models.JSONField()  # what its sentence says, and the settings used
    series = models.JSONField()  # the evidence over time; a subgroup's is not for the deployer

    # An upstream signal has a model and a pattern. Every other has a deployment.
    deployment = models.ForeignKey(Deployment, models.PROTECT, null=True, related_name="signals")
    incident = models.ForeignKey(Incident, models.PROTECT, null=True, related_name="signals")
    fix = models.ForeignKey(Fix, models.PROTECT, null=True, related_name="signals")
    ai_model = models.ForeignKey(AIModel, models.PROTECT, null=True, related_name="signals")
    pattern = models.ForeignKey(Pattern, models.PROTECT, null=True, related_name="signals")
    affected = models.ManyToManyField(Deployment, related_name="upstream_signals")

    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    reason = models.TextField(blank=True)
    answered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    answered_at = models.DateTimeField(null=True)

    aspects = {
        "finding": (
            "kind",
            "key",
            "raised_at",
            "facts",
            "series",
            "deployment_id",
            "incident_id",
            "fix_id",
            "ai_model_id",
            "pattern_id",
        ),
        "answer": ("state", "reason", "answered_by_id", "answered_at"),
    }

    class Meta:
        ordering = ["-raised_at", "-id"]
        constraints = [
            models.CheckConstraint(
                condition=~Q(state="dismissed", reason=""), name="dismissed_signal_has_a_reason"
            ),
            models.CheckConstraint(
                condition=Q(kind="upstream", ai_model__isnull=False, deployment=None)
                | (~Q(kind="upstream") & Q(deployment__isnull=False)),
                name="signal_has_an_owner",
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("signal", args=[self.pk])

    @property
    def subject(self) -> Deployment | AIModel:
        return self.deployment or cast(AIModel, self.ai_model)

    @property
    def owner(self) -> Organisation:
        """Who is told, and answers: the deployer, or upstream the provider."""
        subject = self.subject
        return subject.provider if isinstance(subject, AIModel) else subject.deployer


class Usage(Audited):
    """How much a deployment was used on one day, in any steady unit, as its deployer says."""

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="usage")
    day = models.DateField()
    count = models.PositiveBigIntegerField()

    aspects = {"content": ("deployment_id", "day", "count")}

    class Meta:
        ordering = ["-day"]
        constraints = [models.UniqueConstraint("deployment", "day", name="one_usage_a_day")]


class Batch(Audited):
    """Reports that entered the subgroup test at once, and the base rates then in force."""

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="batches")
    domain = models.PositiveSmallIntegerField(choices=Domain)  # as the reporters chose
    channel = models.CharField(max_length=10, choices=Report.Channel)
    closed_at = models.DateTimeField(default=clock.now)
    last_report_id = models.PositiveBigIntegerField()  # it begins where the batch before it ends
    base_rates = models.ForeignKey(BaseRates, models.PROTECT, related_name="+")
    leads = models.JSONField(default=list)  # groups that stand out only among those who answered

    aspects = {
        "content": (
            "deployment_id",
            "domain",
            "channel",
            "closed_at",
            "last_report_id",
            "base_rates_id",
            "leads",
        )
    }

    class Meta:
        ordering = ["id"]
