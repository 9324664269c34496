"""Tables of incidents marked as serious, the legal clocks that follow, and edits of the rules."""

from datetime import datetime

from django.db import models
from django.db.models import Q
from django.urls import reverse

from core import clock
from core.models import Audited, Organisation
from incidents.models import Incident


class RuleEdit(Audited):
    """One version of a rule. The newest for each key takes the place of the shipped one."""

    key = models.CharField(max_length=40)
    terms = models.JSONField()
    reason = models.TextField()
    made_at = models.DateTimeField(default=clock.now)

    aspects = {"content": ("key", "terms", "reason", "made_at")}

    class Meta:
        ordering = ["id"]


class SeriousMark(Audited):
    """One party's statement that an incident is serious, with the facts that choose its rules.

    It stays on the incident that was marked. After a merge, `incident.current()` leads on.
    """

    incident = models.ForeignKey(Incident, models.PROTECT, related_name="serious_marks")
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="serious_marks")
    marked_at = models.DateTimeField(default=clock.now)
    was_told = models.BooleanField(default=False)  # another party marked it, and told this one

    facts = models.JSONField()
    aware_at = models.DateTimeField()  # as claimed
    risk_known_at = models.DateTimeField(null=True)
    resolved_at = models.DateTimeField(null=True)

    withdrawn_at = models.DateTimeField(null=True)
    withdrawal_reason = models.TextField(blank=True)

    aspects = {
        "identity": ("incident_id", "organisation_id", "marked_at", "was_told"),
        "facts": ("facts", "aware_at", "risk_known_at"),
        "resolution": ("resolved_at",),
        "withdrawal": ("withdrawn_at", "withdrawal_reason"),
    }

    def get_absolute_url(self) -> str:
        return reverse("serious", args=[self.pk])


class Clock(Audited):
    """The deadline of one legal filing that a party owes.

    Its terms are copied from the rule, and never change.
    """

    class State(models.TextChoices):
        RUNNING = "running"
        MISSED = "missed"
        FILED = "filed"
        FILED_LATE = "filed_late", "Filed late"
        STOPPED = "stopped"
        NOT_IN_FORCE = "not_in_force", "Not yet in force"

    mark = models.ForeignKey(SeriousMark, models.PROTECT, related_name="clocks")
    rule = models.CharField(max_length=40)
    duty = models.CharField(max_length=40)
    name = models.CharField(max_length=200)
    recipient = models.CharField(max_length=300)
    starts_at = models.DateTimeField()
    due_at = models.DateTimeField(null=True)  # null: the law gives no number
    applies_from = models.DateField(null=True)  # set only where the rule was not yet in force

    filed_at = models.DateTimeField(null=True)  # as claimed
    filing_recorded_at = models.DateTimeField(null=True)
    reference = models.CharField(max_length=200, blank=True)

    stopped_at = models.DateTimeField(null=True)
    stop_reason = models.TextField(blank=True)

    reminders = models.PositiveSmallIntegerField(default=0)
    flagged_at = models.DateTimeField(null=True)

    aspects = {
        "terms": (
            "mark_id",
            "rule",
            "duty",
            "name",
            "recipient",
            "starts_at",
            "due_at",
            "applies_from",
        ),
        "filing": ("filed_at", "filing_recorded_at", "reference"),
        "stop": ("stopped_at", "stop_reason"),
        "notices": ("reminders", "flagged_at"),
    }

    class Meta:
        ordering = [models.F("due_at").asc(nulls_first=True), "id"]
        constraints = [
            models.UniqueConstraint(
                "mark", "duty", condition=Q(filed_at=None, stopped_at=None), name="one_clock_a_duty"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('serious', args=[self.mark_id])}#clock-{self.pk}"

    def is_past(self, moment: datetime | None) -> bool:
        return bool(self.due_at and moment and moment > self.due_at and not self.applies_from)

    @property
    def state(self) -> "Clock.State":
        if self.filed_at:
            return self.State.FILED_LATE if self.is_past(self.filed_at) else self.State.FILED
        if self.is_past(self.stopped_at or clock.now()):  # stopping it later undoes no miss
            return self.State.MISSED
        if self.stopped_at:
            return self.State.STOPPED
        return self.State.NOT_IN_FORCE if self.applies_from else self.State.RUNNING

    @property
    def is_open(self) -> bool:
        return not (self.filed_at or self.stopped_at)

    @property
    def is_recorded_late(self) -> bool:
        """Said to have been filed in time, but said only after the deadline."""
        return self.state == self.State.FILED and self.is_past(self.filing_recorded_at)

    @property
    def is_corrected_from_late(self) -> bool:
        """Said to have been filed in time, after it was first said to have been filed late."""
        return self.state == self.State.FILED and any(
            self.is_past(earlier.filed_at) for earlier in self.corrections.all()
        )


class FilingCorrection(Audited):
    """A filing as it stood on record until it was corrected or withdrawn."""

    clock = models.ForeignKey(Clock, models.PROTECT, related_name="corrections")
    filed_at = models.DateTimeField()
    filing_recorded_at = models.DateTimeField()
    reference = models.CharField(max_length=200, blank=True)

    is_withdrawal = models.BooleanField()
    reason = models.TextField()
    made_at = models.DateTimeField()

    aspects = {
        "filing": ("clock_id", "filed_at", "filing_recorded_at", "reference"),
        "correction": ("is_withdrawal", "reason", "made_at"),
    }

    class Meta:
        ordering = ["id"]
