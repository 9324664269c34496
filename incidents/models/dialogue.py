"""Tables of what reporters, trust teams and the operator say and do for each other."""

from django.db import models

from core import clock
from core.models import Audited, User
from incidents.choices import RemedyKind
from supplychain.models import Deployment


class Message(Audited):
    """A message between a reporter and the team. Details added to a report are messages too."""

    report = models.ForeignKey("Report", models.PROTECT, related_name="messages")
    from_reporter = models.BooleanField()
    text = models.TextField()
    masked_text = models.TextField()
    sent_at = models.DateTimeField(default=clock.now)
    is_unread = models.BooleanField(default=False)  # by the team
    gravity = models.PositiveSmallIntegerField(null=True)  # of a reporter's, once it is rated

    aspects = {"content": ("report_id", "from_reporter", "text", "masked_text", "sent_at")}

    class Meta:
        ordering = ["id"]


class Note(Audited):
    """A note on an incident. Its kind decides how much of it reporters see."""

    class Kind(models.TextChoices):
        INTERNAL = "internal"
        DISMISSAL = "dismissal"  # reporters read this
        OUTREACH = "outreach"  # an attempt to reach an unclaimed deployer; reporters see its date

    incident = models.ForeignKey("Incident", models.PROTECT, related_name="notes")
    kind = models.CharField(max_length=10, choices=Kind)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField(blank=True)
    written_at = models.DateTimeField(default=clock.now)

    aspects = {"content": ("incident_id", "kind", "author_id", "text", "written_at")}

    class Meta:
        ordering = ["id"]


class Contest(Audited):
    """A reporter's objection to a dismissal or a downgrade, for the operator to rule on."""

    report = models.ForeignKey("Report", models.PROTECT, related_name="contests")
    dismissal = models.ForeignKey(Note, models.PROTECT, null=True, related_name="contests")
    downgrade = models.OneToOneField("Downgrade", models.PROTECT, null=True, related_name="contest")
    reason = models.TextField()
    made_at = models.DateTimeField(default=clock.now)
    upheld = models.BooleanField(null=True)  # true: the reporter was right
    ruling = models.TextField(blank=True)

    aspects = {
        "content": ("report_id", "dismissal_id", "reason", "made_at"),
        "ruling": ("upheld", "ruling"),
        "downgrade": ("downgrade_id",),
    }

    class Meta:
        constraints = [
            models.UniqueConstraint("report", "dismissal", name="one_contest"),
            models.CheckConstraint(
                condition=models.Q(dismissal=None) ^ models.Q(downgrade=None),
                name="contests_one_thing",
            ),
        ]

    @property
    def deployment_id(self) -> int:
        """Whose decision it contests. The report may have been routed elsewhere since."""
        decided = self.dismissal.incident if self.dismissal else self.downgrade
        return decided.deployment_id if decided else 0


class Remedy(Audited):
    """What was done for the person harmed, such as a refund. A `Fix` changes the product."""

    report = models.ForeignKey("Report", models.PROTECT, related_name="remedies")
    kind = models.CharField(max_length=10, choices=RemedyKind)
    description = models.TextField()
    recorded_at = models.DateTimeField(default=clock.now)

    aspects = {"content": ("report_id", "kind", "description", "recorded_at")}

    class Meta:
        ordering = ["id"]


class FormerText(Audited):
    """What a fix, note, remedy or ruling said before it was corrected or withdrawn.

    Events hold no words, so the event of the correction names this record.
    """

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="+")
    # Set for a remedy or a ruling, which are erased with their report.
    report = models.ForeignKey("Report", models.PROTECT, null=True, related_name="former_texts")
    text = models.TextField(blank=True)

    aspects = {"content": ("deployment_id", "report_id", "text")}
