"""The table of the safety list: the reports that a person should read now."""

from typing import Any

from django.db import models
from django.db.models import Q

from core import clock
from core.models import Audited, User
from incidents.choices import Flag
from supplychain.models import Deployment


class SafetyEntry(Audited):
    """One call for a person to look at a report, and what they said.

    A report has one present entry at most. An entry ends when its report is erased, or needs a new
    look. It is kept then, so that its judgement, and the time that this took, still count.
    """

    class Source(models.TextChoices):
        ENCODER = "encoder", "The built-in model"
        LANGUAGE_MODEL = "language_model", "A language model"
        REPORTER = "reporter", "The reporter's own rating"
        PERSON = "person", "A person"

    class Verdict(models.TextChoices):
        WAITING = "waiting", "Waiting"
        DANGER = "danger", "Danger"
        NO_DANGER = "no_danger", "No danger"

    report = models.ForeignKey("Report", models.PROTECT, related_name="safety_entries")
    listed_at = models.DateTimeField(default=clock.now)
    source = models.CharField(max_length=14, choices=Source)
    is_return = models.BooleanField(default=False)  # a later detail brought it back
    # Who owed the first look, and whose list it is on now. None is the operator.
    owed_by = models.ForeignKey(Deployment, models.PROTECT, null=True, related_name="+")
    deployment = models.ForeignKey(Deployment, models.PROTECT, null=True, related_name="+")
    ended_at = models.DateTimeField(null=True)

    verdict = models.CharField(max_length=9, choices=Verdict, default=Verdict.WAITING)
    looked_at = models.DateTimeField(null=True)  # the first judgement, which no correction moves
    judged_at = models.DateTimeField(null=True)
    judged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    by_deployer = models.BooleanField(default=False)  # judged by its team or key, not the operator
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    # Read from the report, as in its assessment, and so not logged.
    urgency = models.FloatField(default=0)
    flags = models.JSONField(default=list)
    danger_at = models.JSONField(default=list)
    copy_key = models.CharField(max_length=32, blank=True)  # equal where all the words are
    last_detail = models.PositiveBigIntegerField(default=0)  # the last message that looked urgent

    raises_severity = models.BooleanField(default=False)  # until a person rates its incident anew
    is_batch = models.BooleanField(default=False)  # of an upgrade: told of as one
    announced_at = models.DateTimeField(null=True)

    aspects = {
        "listing": ("report_id", "listed_at", "source", "is_return", "owed_by_id"),
        "place": ("deployment_id",),
        "end": ("ended_at",),
        "verdict": ("verdict", "looked_at", "judged_at", "judged_by_id", "by_deployer"),
        "owner": ("owner_id",),
    }

    ERASED: dict[str, Any] = {"urgency": 0, "flags": [], "danger_at": [], "copy_key": ""}
    RANKING = ("-urgency", "report_id")

    class Meta:
        indexes = [
            models.Index(
                fields=["verdict", "deployment", "-urgency"],
                condition=Q(ended_at=None),
                name="safety_list",
            ),
            models.Index(
                fields=["copy_key", "verdict", "-urgency", "id"],
                condition=Q(ended_at=None),
                name="safety_copies",
            ),
            models.Index(fields=["announced_at", "verdict", "ended_at"], name="safety_announced"),
        ]
        constraints = [
            models.UniqueConstraint("report", condition=Q(ended_at=None), name="listed_once")
        ]

    @property
    def flag_labels(self) -> list[str]:
        return [Flag(flag).label for flag in self.flags]
