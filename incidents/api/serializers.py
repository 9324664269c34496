"""What the API gives out."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from core.actors import Actor
from core.web.api import viewer_of
from incidents.models import Correction, Fix, Incident, Remedy, Report
from incidents.retention.selectors import erasure_of
from incidents.selectors import access, readings
from incidents.services import verdicts
from incidents.transcripts import ROLES
from supplychain.attribution import Mismatch
from supplychain.selectors import Traces


def viewer(serializer: s.Field[Any, Any, Any, Any]) -> Actor:
    return viewer_of(serializer.context["request"])


class TurnSerializer(s.Serializer[Any]):
    role = s.ChoiceField(ROLES)
    text = s.CharField(trim_whitespace=False)


class MessageSerializer(s.Serializer[Any]):
    from_reporter = s.BooleanField()
    text = s.CharField()
    sent_at = s.DateTimeField()


class ReportSerializer(s.Serializer[Any]):
    """A report, in the words that the caller may read."""

    id = s.IntegerField(source="report.pk")
    external_id = s.CharField()
    deployment = s.CharField(source="report.deployment.slug", allow_null=True)
    deployer = s.CharField(source="report.deployment.deployer.name", allow_null=True)
    channel = s.ChoiceField(Report.Channel.choices, source="report.channel")
    status = s.ChoiceField(Report.Status.choices, source="report.status")
    incident = s.IntegerField(source="report.incident_id", allow_null=True)
    received_at = s.DateTimeField(source="report.received_at")
    occurred_on = s.DateField(source="report.occurred_on", allow_null=True)
    erased_at = s.DateTimeField(source="report.erased_at", allow_null=True)
    erased_by = s.SerializerMethodField(help_text="`reporter`, `operator`, or `site` for its age.")
    is_masked = s.BooleanField()
    text = s.CharField()
    summary = s.CharField()
    summary_source = s.CharField(source="report.summary_source")
    gravity = s.IntegerField(source="report.gravity")
    version = s.CharField()
    release = s.CharField(source="report.release.version", allow_null=True)
    attribution = s.CharField(source="report.attribution")
    conflict = s.ChoiceField(
        Mismatch.choices,
        source="report.conflict",
        allow_blank=True,
        help_text="Where the report and the registry disagree. Empty if they do not.",
    )
    models = s.SerializerMethodField()
    upstream_models = s.SerializerMethodField()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        is_read = isinstance(instance, readings.Reading)
        return super().to_representation(
            instance if is_read else readings.read(viewer(self), instance)
        )

    def _traces(self) -> Traces:
        return self.context.setdefault("traces", Traces())

    def get_erased_by(self, reading: readings.Reading) -> str | None:
        erasure = erasure_of(reading.report)
        return erasure.by if erasure else None

    def get_models(self, reading: readings.Reading) -> list[str]:
        return [model.name for model in self._traces()[reading.report.model_set_id].ai_models]

    def get_upstream_models(self, reading: readings.Reading) -> list[str]:
        return [model.name for model in self._traces()[reading.report.model_set_id].upstream]


class ReportDetailSerializer(ReportSerializer):
    transcript = TurnSerializer(many=True)
    wish = s.CharField()
    gen_ai = s.DictField(child=s.CharField())
    messages = MessageSerializer(many=True)


class VerdictSerializer(s.Serializer[Any]):
    asked = s.IntegerField(help_text="Reporters whose confirmation would count.")
    confirmed = s.IntegerField()
    dissented = s.IntegerField()
    recurred = s.IntegerField(help_text="Reports of harm after the fix.")
    possible = s.IntegerField(help_text="Possible recurrences that a person must judge.")
    reports_fell = s.BooleanField(help_text="By the fix verdict, unless that is self-reported.")
    retest_passed = s.BooleanField(help_text="An outside auditor's retest.")


class FixSerializer(s.ModelSerializer[Fix]):
    deployment = s.CharField(source="deployment.slug")
    release = s.CharField(source="release.version", allow_null=True)
    owner = s.EmailField(source="owner.email", allow_null=True)
    links = s.ListField(child=s.URLField())
    incidents = s.SerializerMethodField()

    class Meta:
        model = Fix
        fields = (
            *("id", "deployment", "incidents", "kind", "description", "owner", "due_on", "links"),
            *("recorded_at", "release", "landed_at", "landing_recorded_at", "withdrawn_at"),
        )

    def get_incidents(self, fix: Fix) -> list[int]:
        return sorted({row.incident.current().pk for row in fix.coverage.all()})


class IncidentSerializer(s.ModelSerializer[Incident]):
    """Outside the deployer, auditors and the operator, the title is an approved one or a kind."""

    deployment = s.CharField(source="deployment.slug")
    title = s.CharField(source="team_title")
    terms = s.ListField(child=s.CharField())
    assignee = s.EmailField(source="assignee.email", allow_null=True)
    level = s.IntegerField(help_text="The severity that a person set, or the gravest report's.")
    priority_reason = s.CharField()
    is_published = s.BooleanField(source="publication_id")

    class Meta:
        model = Incident
        fields: tuple[str, ...] = (
            *("id", "deployment", "title", "terms", "state", "dismissal", "level", "severity"),
            *("priority_reason", "assignee", "domain", "suggested_domain", "suggestion_confidence"),
            *("report_count", "voice_count", "first_report_at", "last_report_at", "fix", "pattern"),
            "is_published",
        )

    def to_representation(self, instance: Incident) -> dict[str, Any]:
        data = super().to_representation(instance) | {"is_published": bool(instance.publication_id)}
        if not access.is_insider(viewer(self), instance.deployment):
            data |= {"title": instance.outside_title, "terms": [], "assignee": None}
        return data


class IncidentDetailSerializer(IncidentSerializer):
    verdict = s.SerializerMethodField()

    class Meta(IncidentSerializer.Meta):
        fields = (*IncidentSerializer.Meta.fields, "verdict")

    @extend_schema_field(VerdictSerializer(allow_null=True))
    def get_verdict(self, incident: Incident) -> dict[str, int] | None:
        return vars(verdicts.verdict(incident)) if incident.fix_id else None


class TimelineItemSerializer(s.Serializer[Any]):
    event = s.IntegerField(source="event_id")
    kind = s.CharField()
    who = s.CharField()
    sentence = s.CharField()
    note = s.CharField()
    claimed_at = s.DateTimeField()
    recorded_at = s.DateTimeField()
    place = s.IntegerField(allow_null=True, help_text="Its index in the Merkle tree, once sealed.")


class CorrectionSerializer(s.ModelSerializer[Correction]):
    reports = s.SerializerMethodField()

    class Meta:
        model = Correction
        fields = ("id", "kind", "target", "reports", "made_at", "undone_at")

    def get_reports(self, correction: Correction) -> list[int]:
        return [report_id for report_id, _ in correction.origins]


class CandidatesSerializer(s.Serializer[Any]):
    reports = ReportSerializer(many=True)
    incidents = IncidentSerializer(many=True)


class PatternMemberSerializer(s.Serializer[Any]):
    incident = s.IntegerField(source="incident.pk")
    deployment = s.CharField(source="incident.deployment.slug")
    title = s.CharField()


class SharedModelSerializer(s.Serializer[Any]):
    model = s.CharField(source="ai_model.name")
    deployments = s.IntegerField()


class PatternSerializer(s.Serializer[Any]):
    id = s.IntegerField(source="pattern.pk")
    deployments = s.IntegerField()
    incidents = PatternMemberSerializer(source="members", many=True)
    hidden_incidents = s.IntegerField(source="hidden")
    shared_models = SharedModelSerializer(source="shared", many=True)


class PublishedSerializer(s.Serializer[Any]):
    id = s.IntegerField(source="pk")
    deployment = s.CharField(source="deployment.slug")
    deployer = s.CharField(source="deployment.deployer.name")
    state = s.CharField()
    reports = s.IntegerField(source="voice_count")
    title = s.CharField(source="publication.title")
    summary = s.CharField(source="publication.summary")
    published_at = s.DateTimeField(source="publication.published_at")
    answer = s.CharField(source="publication.answer")
    answered_by = s.CharField(source="publication.answered_by")
    answered_at = s.DateTimeField(source="publication.answered_at", allow_null=True)
    answer_verified = s.SerializerMethodField()

    def get_answer_verified(self, incident: Incident) -> bool:
        """Only a member or key of the deployer can answer."""
        return bool(incident.publication and incident.publication.answer)


class ReporterFixSerializer(s.ModelSerializer[Fix]):
    class Meta:
        model = Fix
        fields = ("id", "kind", "description", "due_on", "landed_at")


class RemedySerializer(s.ModelSerializer[Remedy]):
    class Meta:
        model = Remedy
        fields = ("id", "kind", "description", "recorded_at")


class ReceiptSerializer(s.Serializer[Any]):
    """What became of a report."""

    id = s.IntegerField(source="report.pk")
    text = s.CharField(source="report.text")
    summary = s.CharField(source="report.summary")
    occurred_on = s.DateField(source="report.occurred_on", allow_null=True)
    received_at = s.DateTimeField(source="report.received_at")
    state = s.CharField(
        help_text="received, set_aside, quarantined, or its incident's state, "
        "less a dismissal or verdict that came before it."
    )
    deployment = s.CharField(source="report.deployment.slug", allow_null=True)
    product = s.CharField(source="report.product")
    version = s.CharField(source="report.version")
    transcript = TurnSerializer(source="reading.transcript", many=True)
    wish = s.CharField(source="report.wish")
    domain = s.IntegerField(source="report.domain", allow_null=True)
    severity = s.IntegerField(source="report.severity", allow_null=True)
    affected = s.CharField(source="report.affected")
    reach = s.CharField(source="report.reach")
    masked_only = s.BooleanField(source="report.masked_only")
    share_with_providers = s.BooleanField(source="report.share_with_providers")
    share_with_researchers = s.BooleanField(source="report.share_with_researchers")
    fix = ReporterFixSerializer(allow_null=True)
    asked_about_fix = s.IntegerField(source="question.fix_id", allow_null=True)
    dismissal = s.CharField(source="dismissal_reason", allow_null=True)
    is_seen = s.BooleanField(
        source="standing.is_seen", default=False, help_text="A person has looked since it came."
    )
    follows_dismissal = s.BooleanField(
        source="standing.follows_dismissal",
        default=False,
        help_text="It joined an incident that was already dismissed. That can be contested.",
    )
    dismissal_note = s.CharField(source="dismissal.text", allow_null=True)
    dismissed_under = s.IntegerField(allow_null=True, help_text="The standard of harm's version.")
    answer_due_at = s.DateTimeField(allow_null=True)
    others = s.IntegerField(allow_null=True, help_text="Null until the incident is published.")
    messages = MessageSerializer(source="reading.messages", many=True)
    remedies = RemedySerializer(many=True)
