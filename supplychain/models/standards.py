"""Tables of each deployment's standard of harm, and of the changes that people ask for."""

from datetime import datetime, timedelta

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from core import clock
from core.models import Audited
from supplychain.models.registry import Deployment


class Standard(Audited):
    """One version of a deployment's definition of harm.

    It is in force from when it was recorded until the next version, and is never edited.
    """

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="standards")
    version = models.PositiveIntegerField()
    recorded_at = models.DateTimeField(default=clock.now)
    by_operator = models.BooleanField()
    affected = models.TextField(blank=True)
    clauses = models.JSONField()  # what counts as harm: texts, numbered from 1

    aspects = {
        "identity": ("deployment_id", "version", "recorded_at", "by_operator"),
        "text": ("affected", "clauses"),
    }

    class Meta:
        ordering = ["version"]
        constraints = [models.UniqueConstraint("deployment", "version", name="one_standard")]

    def get_absolute_url(self) -> str:
        return reverse("standard_version", args=[self.deployment.slug, self.version])

    @property
    def parts(self) -> list[str]:
        """All that can be contested, by number."""
        return [self.affected, *self.clauses]


class Proposal(Audited):
    """A new clause, or an objection to one. It names no author, and no report."""

    ANSWER_DAYS = 30
    AFFECTED = 0  # as a clause's number: the statement of whom the deployment affects

    class Stake(models.TextChoices):
        AFFECTED = "affected", _("Someone affected by the product")
        ADVOCATE = "advocate", _("Someone who speaks for people affected")
        WORKER = "worker", _("Someone who works with the product")
        RESEARCHER = "researcher", _("A researcher")
        OTHER = "other", _("Another stakeholder")

    class Removal(models.TextChoices):
        WITHDRAWN = "withdrawn", _("Withdrawn by its author")
        PERSONAL = "personal", _("Removed by the operator: it identifies someone")
        ABUSE = "abuse", _("Removed by the operator: abuse or spam")
        OFF_TOPIC = "off_topic", _("Removed by the operator: not about the standard")

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="proposals")
    received_on = models.DateField(default=clock.today)  # no time, to match against a report's
    stake = models.CharField(max_length=10, choices=Stake)
    standard = models.ForeignKey(Standard, models.PROTECT, null=True, related_name="+")
    clause = models.PositiveSmallIntegerField(null=True)  # of that version; null for a new one
    code_hash = models.CharField(max_length=64, unique=True)  # of the author's code to withdraw

    # Masked before they are stored.
    wording = models.TextField(blank=True)
    reason = models.TextField(blank=True)

    published_at = models.DateTimeField(null=True)
    is_redacted = models.BooleanField(default=False)
    removal = models.CharField(max_length=10, choices=Removal, blank=True)

    accepted = models.BooleanField(null=True)
    answer = models.TextField(blank=True)
    answered_by = models.CharField(max_length=100, blank=True)
    answered_at = models.DateTimeField(null=True)

    upheld = models.BooleanField(null=True)
    ruling = models.TextField(blank=True)
    ruled_at = models.DateTimeField(null=True)

    # The version that accepting or upholding it made, and the clause that it put there.
    result = models.ForeignKey(Standard, models.PROTECT, null=True, related_name="causes")
    adopted = models.TextField(blank=True)

    aspects = {
        "identity": ("deployment_id", "received_on", "stake", "standard_id", "clause", "code_hash"),
        "text": ("wording", "reason"),
        "screening": ("published_at", "is_redacted", "removal"),
        "answer": ("accepted", "answer", "answered_by", "answered_at"),
        "ruling": ("upheld", "ruling", "ruled_at"),
        "result": ("result_id", "adopted"),
    }

    def get_absolute_url(self) -> str:
        return reverse("proposal", args=[self.pk])

    @property
    def contested(self) -> str:
        if self.standard is None or self.clause is None:
            return ""
        return self.standard.parts[self.clause]

    @property
    def due_at(self) -> datetime | None:
        """When the deployer's answer is due, while one is owed."""
        if not self.published_at or self.answered_at or self.ruled_at or self.removal:
            return None
        return self.published_at + timedelta(days=self.ANSWER_DAYS)

    @property
    def is_overdue(self) -> bool:
        return self.due_at is not None and self.due_at < clock.now()
