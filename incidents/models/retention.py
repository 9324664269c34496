"""Tables of what keeps a report from erasure, and of what is about to erase it."""

from django.db import models
from django.db.models import Q

from core import clock
from core.models import Audited
from supplychain.models import Deployment


class Hold(Audited):
    """The operator's legal hold on one report, an incident's reports, or a deployment's."""

    report = models.ForeignKey("incidents.Report", models.PROTECT, null=True, related_name="+")
    incident = models.ForeignKey("incidents.Incident", models.PROTECT, null=True, related_name="+")
    deployment = models.ForeignKey(Deployment, models.PROTECT, null=True, related_name="+")
    reason = models.TextField()  # for the operator alone
    placed_at = models.DateTimeField(default=clock.now)
    lifted_at = models.DateTimeField(null=True)

    aspects = {
        "content": ("report_id", "incident_id", "deployment_id", "reason", "placed_at"),
        "lifting": ("lifted_at",),
    }

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=~Q(report=None, incident=None, deployment=None), name="holds_something"
            )
        ]


class ErasureRequest(Audited):
    """A reporter asked for erasure during a hold. It is carried out when the last one ends."""

    report = models.OneToOneField(
        "incidents.Report", models.PROTECT, related_name="erasure_request"
    )
    made_at = models.DateTimeField(default=clock.now)

    aspects = {"content": ("report_id", "made_at")}


class ExpiryWarning(Audited):
    """Notice that retention will erase a report. Anything added to the report later voids it."""

    report = models.OneToOneField("incidents.Report", models.PROTECT, related_name="expiry_warning")
    given_at = models.DateTimeField(default=clock.now)
    erase_at = models.DateTimeField()

    aspects = {"content": ("report_id", "given_at", "erase_at")}
