"""Tables of legal holds, pending erasures, and quotations of erased reports."""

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


class HeldReport(Audited):
    """A report that a hold has covered. It stays held until that hold ends, wherever it goes."""

    report = models.ForeignKey("incidents.Report", models.PROTECT, related_name="+")
    hold = models.CharField(max_length=80)  # a hold, or another app's record, as the log names it

    aspects = {"content": ("report_id", "hold")}

    class Meta:
        constraints = [models.UniqueConstraint("hold", "report", name="held_once_by_each")]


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


class ErasedWords(models.Model):
    """What erased reports said, encrypted, for the moments until their copies have been found."""

    sealed = models.TextField()


class QuoteFlag(Audited):
    """A public text repeats an erased report, and a person must mend it or keep it."""

    model = models.CharField(max_length=60)
    record_id = models.BigIntegerField()
    field = models.CharField(max_length=40)
    flagged_at = models.DateTimeField(default=clock.now)
    is_kept_by_author = models.BooleanField(default=False)  # the operator has the last word
    authors = models.JSONField(default=list)  # users' ids, so that a page finds theirs at once
    passages = models.JSONField(default=list)  # [[length, keyed hash], …], never the words

    aspects = {
        "content": ("model", "record_id", "field", "flagged_at"),
        "answer": ("is_kept_by_author",),
    }

    class Meta:
        constraints = [models.UniqueConstraint("model", "record_id", "field", name="one_flag")]
