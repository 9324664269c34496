"""Tables of what people say that reports are about, and of the themes that deployers add."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from core import clock
from core.models import Audited
from incidents.choices import Domain, Kind
from supplychain.models import Deployment


class OwnTheme(Audited):
    """A theme that a deployer has added for one of its products."""

    PREFIX = "own_"

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="own_themes")
    kind = models.CharField(max_length=7, choices=Kind)
    domain = models.PositiveSmallIntegerField(choices=Domain, null=True)
    title = models.CharField(max_length=80)
    definition = models.TextField(blank=True)
    examples = models.TextField(blank=True)  # a sentence a line
    is_retired = models.BooleanField(default=False)

    aspects = {
        "content": ("deployment_id", "kind", "domain", "title", "definition", "examples"),
        "retirement": ("is_retired",),
    }

    @property
    def theme_id(self) -> str:
        return f"{self.PREFIX}{self.pk}"

    @classmethod
    def pk_of(cls, theme_id: str) -> int | None:
        number = theme_id.removeprefix(cls.PREFIX)
        is_own = number != theme_id and number.isdecimal() and len(number) < 10
        return int(number) if is_own else None


class Label(Audited):
    """The kind and themes that a person gave a report. Its assessment holds a copy."""

    report = models.OneToOneField("Report", models.PROTECT, related_name="label")
    # Where it was given. It teaches nowhere else, even if the report is routed on.
    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=7, choices=Kind)
    themes = models.JSONField(default=list)
    # If it was given to a whole incident at once. It speaks for no other that the report joins.
    incident = models.ForeignKey("Incident", models.PROTECT, null=True, related_name="+")

    aspects = {"label": ("report_id", "deployment_id", "kind", "themes", "incident_id")}


class Downgrade(Audited):
    """That a deployer made less of a report than the site had. Its reporter may contest that."""

    class To(models.TextChoices):
        SERVICE = "service", _("About the service, not the AI")
        NONE = "none", _("No problem stated")
        NO_DANGER = "no_danger", _("No danger")

    report = models.ForeignKey("Report", models.PROTECT, related_name="downgrades")
    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="downgrades")
    to = models.CharField(max_length=10, choices=To)
    before = models.JSONField(default=dict)  # ids and choices, by which it can be reversed
    is_learnt = models.BooleanField(default=False)  # by the site, from the deployer's examples
    made_at = models.DateTimeField(default=clock.now)
    ended_at = models.DateTimeField(null=True)  # taken back, or overturned

    aspects = {
        "content": ("report_id", "deployment_id", "to", "before", "is_learnt", "made_at"),
        "end": ("ended_at",),
    }

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "report", "to", condition=Q(ended_at=None), name="one_standing_downgrade"
            )
        ]
