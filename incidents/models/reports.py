"""Tables of reports, and of what their reporters hand in with them."""

import hashlib
from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse

from core import clock
from core.models import Audited, Entry, Organisation
from incidents import transcripts
from incidents.choices import Affected, Domain, Reach, Severity
from incidents.models.masked import MASKING_VERSION, Masked
from incidents.transcripts import Turn
from supplychain.models import Deployment, ModelSet, Release
from supplychain.registry.attribution import Attribution, Basis, Claim, History, Mismatch


class Report(Audited):
    """One account of harm from an AI product."""

    class Channel(models.TextChoices):
        FIRST_HAND = "first_hand", "First-hand"
        RELAYED = "relayed", "Relayed by the deployer"
        IMPORTED = "imported", "Imported"

    class Status(models.TextChoices):
        WAITING = "waiting"
        GROUPED = "grouped"
        SET_ASIDE = "set_aside"
        QUARANTINED = "quarantined"
        ERASED = "erased"  # before it was grouped

    class SummarySource(models.TextChoices):
        REPORTER = "reporter", "by the reporter"
        IMPORT = "import", "imported"
        MODEL = "model", "written by a language model"

    channel = models.CharField(max_length=10, choices=Channel)
    received_at = models.DateTimeField(default=clock.now)
    occurred_on = models.DateField(null=True)
    erased_at = models.DateTimeField(null=True)

    # The reporter's words, each beside its first masked form. `masked` gives the newest.
    text = models.TextField()
    masked_text = models.TextField()
    summary = models.TextField(blank=True)
    masked_summary = models.TextField(blank=True)
    summary_source = models.CharField(max_length=10, choices=SummarySource, blank=True)
    transcript = models.JSONField(default=list)  # [{"role": …, "text": …}]
    masked_transcript = models.JSONField(default=list)
    wish = models.TextField(blank=True)
    masked_wish = models.TextField(blank=True)
    hidden = models.TextField(blank=True)  # the phrases that they asked to mask, encrypted
    remasked = models.JSONField(default=dict)
    masking_version = models.PositiveSmallIntegerField(default=0)
    # Of a report with no text: its newest masked conversation as one text, which SQL can search.
    conversation = models.TextField(blank=True, db_default="", default="")

    domain = models.PositiveSmallIntegerField(choices=Domain, null=True)
    severity = models.PositiveSmallIntegerField(choices=Severity, null=True)
    affected = models.CharField(max_length=12, choices=Affected, blank=True)
    reach = models.CharField(max_length=10, choices=Reach, blank=True)
    gen_ai = models.JSONField(default=dict)  # OpenTelemetry settings, as text

    # Where it happened. Without a deployment, the operator routes it.
    deployment = models.ForeignKey(
        Deployment, models.PROTECT, null=True, related_name="reports", db_index=False
    )
    organisation = models.ForeignKey(Organisation, models.PROTECT, null=True, related_name="+")
    product = models.CharField(max_length=200, blank=True)
    version = models.CharField(max_length=100, blank=True)
    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="reports")
    attribution = models.CharField(max_length=12, choices=Basis, default=Basis.UNKNOWN)
    # The models that it traces to. Whatever counts reports by model goes by this, not by `release`.
    model_set = models.ForeignKey(ModelSet, models.PROTECT, null=True, related_name="reports")
    conflict = models.CharField(
        max_length=10, choices=Mismatch, blank=True, db_default="", default=""
    )

    masked_only = models.BooleanField(default=False)
    share_with_providers = models.BooleanField(default=False)
    share_with_researchers = models.BooleanField(default=False)

    receipt_hash = models.CharField(max_length=64, blank=True)
    request_hash = models.CharField(max_length=64, blank=True)  # of the Idempotency-Key
    fingerprint = models.CharField(max_length=64, blank=True)  # of the request body or the row
    external_id = models.CharField(max_length=200, blank=True)

    status = models.CharField(max_length=12, choices=Status, default=Status.WAITING)
    incident = models.ForeignKey(
        "Incident", models.PROTECT, null=True, related_name="reports", db_index=False
    )
    me_too = models.ForeignKey("Incident", models.PROTECT, null=True, related_name="+")
    voice = models.CharField(max_length=32)  # equal for copies of one text
    gravity = models.PositiveSmallIntegerField(choices=Severity, default=Severity.LOW)

    aspects = {
        "content": (
            "channel",
            "received_at",
            "occurred_on",
            "erased_at",
            "external_id",
            "text",
            "masked_text",
            "transcript",
            "masked_transcript",
            "wish",
            "masked_wish",
            "domain",
            "severity",
            "affected",
            "reach",
            "gen_ai",
            "product",
            "version",
        ),
        "summary": ("summary", "masked_summary", "summary_source"),
        "masking": ("remasked", "masking_version"),
        "route": ("deployment_id", "organisation_id"),
        "attribution": ("release_id", "attribution"),
        "trace": ("model_set_id", "conflict"),
        "placement": ("status", "incident_id"),
        "consent": ("masked_only", "share_with_providers", "share_with_researchers"),
        "receipt": ("receipt_hash",),
    }

    class Meta:
        indexes = [
            models.Index(fields=["deployment", "id"]),
            models.Index(fields=["deployment", "status"]),
            models.Index(fields=["deployment", "channel", "received_at"]),
            models.Index(fields=["incident", "id"]),
            models.Index(fields=["incident", "gravity", "id"]),
            models.Index(fields=["incident", "voice", "id", "release", "model_set", "conflict"]),
            models.Index(
                fields=["deployment"], condition=Q(conflict="model"), name="names_another_model"
            ),
            models.Index(fields=["deployment", "voice"]),
            models.Index(fields=["deployment", "fingerprint"]),
            models.Index(fields=["masking_version", "deployment"]),
            models.Index(fields=["receipt_hash"]),
            models.Index(fields=["request_hash"]),
            models.Index(fields=["external_id"]),
        ]
        constraints = [
            models.UniqueConstraint(
                "request_hash", condition=~Q(request_hash=""), name="one_report_a_request"
            ),
            models.UniqueConstraint(
                "deployment", "external_id", condition=~Q(external_id=""), name="one_external_id"
            ),
            models.CheckConstraint(
                condition=Q(status="grouped", incident__isnull=False)
                | (~Q(status="grouped") & Q(incident=None)),
                name="grouped_means_in_an_incident",
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("report", args=[self.pk])

    @property
    def masked(self) -> Masked:
        return Masked(self)

    @property
    def is_being_masked(self) -> bool:
        return self.masking_version < MASKING_VERSION and not self.erased_at

    @property
    def outward_status(self) -> str:
        """Its status for the API and exports, which is `waiting` until all masking is done."""
        return self.Status.WAITING if self.is_being_masked else self.status

    @classmethod
    def with_unvouched_masking(cls) -> QuerySet["Report"]:
        """Find reports whose masking fields are set although no event logged them.

        Reports from 0.1.0 start with no digest of that aspect, so the fields must be empty.
        """
        own = Entry.objects.filter(model=cls._meta.label_lower, record_id=OuterRef("pk"))
        vouched = Exists(own.filter(digests__has_key="masking"))
        return cls.objects.filter(~vouched).exclude(masking_version=0, remasked={})

    @classmethod
    def first_fault(cls) -> str:
        pk = cls.with_unvouched_masking().values_list("pk", flat=True).first()
        return f"Report {pk}: no event vouches for its masking." if pk else ""

    def spoken(self, turns: list[Turn]) -> list[Turn]:
        """Remove from a transcript, masked or not, the system prompts that 0.1.0 stored."""
        if self.channel == self.Channel.RELAYED and not self.masking_version:
            turns = turns[transcripts.count_unlabelled_prompts(turns) :]
        return transcripts.without_prompts(turns)

    @property
    def holds_prompts(self) -> bool:
        return self.spoken(self.transcript) != self.transcript

    @property
    def attributed(self) -> Attribution:
        return Attribution(self.release_id, self.attribution, self.model_set_id, self.conflict)

    def attribute(self, history: History) -> bool:
        """Choose its release and its models. True if that changes anything."""
        before = self.attributed
        model = self.gen_ai.get("response.model") or self.gen_ai.get("request.model", "")
        is_relayed = self.channel == self.Channel.RELAYED
        claim = Claim(self.received_at, self.version, self.occurred_on, model, is_relayed)
        found = (
            history.revise(before, self.received_at) if self.erased_at else history.attribute(claim)
        )
        self.release_id, self.attribution, self.model_set_id, self.conflict = found
        return found != before


class Attachment(Audited):
    """A checked file. Its original name is not kept, since names give people away."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="attachments")
    name = models.CharField(max_length=40, unique=True)
    media_type = models.CharField(max_length=20)
    sha256 = models.CharField(max_length=64)
    added_at = models.DateTimeField(default=clock.now)

    aspects = {"content": ("report_id", "name", "media_type", "sha256", "added_at")}

    class Meta:
        ordering = ["id"]

    @property
    def path(self) -> Path:
        return Path(settings.MEDIA_ROOT) / self.name

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    @classmethod
    def first_file_fault(cls) -> str:
        for attachment in cls.objects.iterator():
            try:
                with attachment.path.open("rb") as file:
                    is_same = hashlib.file_digest(file, "sha256").hexdigest() == attachment.sha256
                fault = "" if is_same else "was altered"
            except OSError:
                fault = "is missing"
            # Its report may have been erased while this ran.
            if fault and cls.objects.filter(pk=attachment.pk).exists():
                return f"File {attachment.pk} of report {attachment.report_id} {fault}."
        return ""


class Contact(models.Model):
    """A reporter's encrypted email address. Only `incidents.reports.contacts` reads it."""

    report = models.OneToOneField(Report, models.PROTECT, related_name="+")
    sealed = models.TextField()
    lookup = models.CharField(max_length=64, db_index=True)
    language = models.CharField(max_length=10)
    is_confirmed = models.BooleanField(default=False)


class GroupAttributes(models.Model):
    """The groups that a reporter belongs to, encrypted. Only `attributes` reads them."""

    report = models.OneToOneField(Report, models.PROTECT, related_name="+")
    sealed = models.TextField()
