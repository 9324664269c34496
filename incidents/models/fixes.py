"""Tables of fixes, and of the evidence on whether they held."""

from django.db import models

from core import clock
from core.models import Audited, User
from incidents.choices import FixKind
from supplychain.models import Deployment, Release


class Fix(Audited):
    """A change to a deployment, planned or landed, that is meant to end incidents."""

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="fixes")
    kind = models.CharField(max_length=12, choices=FixKind)
    description = models.TextField()  # reporters read this
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    due_on = models.DateField(null=True)
    links = models.JSONField(default=list)
    recorded_at = models.DateTimeField(default=clock.now)

    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="fixes")
    landed_at = models.DateTimeField(null=True)  # as claimed
    landing_recorded_at = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(null=True)  # it was recorded by mistake

    aspects = {
        "plan": (
            "deployment_id",
            "kind",
            "description",
            "owner_id",
            "due_on",
            "links",
            "recorded_at",
        ),
        "landing": ("release_id", "landed_at", "landing_recorded_at"),
        "withdrawal": ("withdrawn_at",),
    }

    @property
    def is_backdated(self) -> bool:
        claimed, recorded = self.landed_at, self.landing_recorded_at
        return bool(claimed and recorded and claimed.date() < recorded.date())

    @property
    def is_overdue(self) -> bool:
        is_owed = not (self.landed_at or self.withdrawn_at)
        return bool(is_owed and self.due_on and self.due_on < clock.today())


class Coverage(Audited):
    """Links a fix to an incident that it was meant to end. `Incident.fix` is the latest."""

    fix = models.ForeignKey(Fix, models.PROTECT, related_name="coverage")
    incident = models.ForeignKey("Incident", models.PROTECT, related_name="coverage")

    aspects = {"link": ("fix_id", "incident_id")}

    class Meta:
        constraints = [models.UniqueConstraint("fix", "incident", name="one_coverage")]


class Evidence(Audited):
    """What one report says about whether a fix worked.

    It is kept if the report later moves to another incident.
    """

    class Recurrence(models.TextChoices):
        POSSIBLE = "possible"
        YES = "yes"

    fix = models.ForeignKey(Fix, models.PROTECT, related_name="evidence")
    report = models.ForeignKey("Report", models.PROTECT, related_name="evidence")
    incident = models.ForeignKey("Incident", models.PROTECT, related_name="evidence")
    can_confirm = models.BooleanField()  # first-hand, and filed before the fix was recorded

    worked = models.BooleanField(null=True)
    answered_at = models.DateTimeField(null=True)
    recurrence = models.CharField(max_length=8, choices=Recurrence, blank=True)
    is_judged = models.BooleanField(default=False)  # a person settled `recurrence`
    is_overruled = models.BooleanField(default=False)

    aspects = {
        "identity": ("fix_id", "report_id", "incident_id", "can_confirm"),
        "answer": ("worked", "answered_at"),
        "recurrence": ("recurrence", "is_judged"),
        "ruling": ("is_overruled",),
    }

    class Meta:
        constraints = [models.UniqueConstraint("fix", "report", name="one_answer_a_fix")]


class Corroboration(Audited):
    """Evidence for a fix that neither a reporter nor the deployer wrote."""

    class Kind(models.TextChoices):
        REPORTS_FELL = "reports_fell", "reports fell"
        RETEST = "retest", "an outside retest passed"

    fix = models.ForeignKey(Fix, models.PROTECT, related_name="corroborations")
    incident = models.ForeignKey("Incident", models.PROTECT, related_name="corroborations")
    kind = models.CharField(max_length=12, choices=Kind)
    landing_recorded_at = models.DateTimeField()  # it speaks for this landing, and no later one
    recorded_at = models.DateTimeField(default=clock.now)

    aspects = {"content": ("fix_id", "incident_id", "kind", "landing_recorded_at", "recorded_at")}

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "fix", "incident", "kind", "landing_recorded_at", name="corroborated_once"
            )
        ]
