"""Incidents, corrections, notes and remedies, as the API takes and gives them."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from core.web.api import Id, ids, one_of
from incidents import choices
from incidents.fixes import verdicts
from incidents.fixes.serializers import VerdictSerializer
from incidents.models import Correction, Incident, Note, Remedy
from incidents.reports import access
from incidents.reports.serializers import ReportSerializer, viewer


class IncidentSerializer(s.ModelSerializer[Incident]):
    """Outside the deployer, auditors and the operator, the title is an approved one or a kind."""

    deployment = s.CharField(source="deployment.slug")
    title = s.CharField(source="team_title")
    is_titled_by_model = s.BooleanField(help_text="Whether a language model wrote that title.")
    terms = s.ListField(child=s.CharField())
    kind = s.CharField(help_text="`ai`, `service` or `none`. Empty until a report is read.")
    themes = s.ListField(child=s.CharField(), help_text="Their ids, the main one first.")
    judge = s.CharField(help_text="Of those: `encoder`, `language_model`, `examples` or `person`.")
    assignee = s.EmailField(source="assignee.email", allow_null=True)
    level = s.IntegerField(help_text="The severity that a person set, or the gravest report's.")
    priority_reason = s.CharField()
    owed_for = s.ChoiceField(
        Incident.Owed.choices, allow_blank=True, help_text="Why it is a task. Empty if it is none."
    )
    owed_since = s.DateTimeField(allow_null=True, help_text="Its time to answer runs from then.")
    is_published = s.BooleanField(source="publication_id")

    class Meta:
        model = Incident
        fields: tuple[str, ...] = (
            "id",
            "deployment",
            "title",
            "is_titled_by_model",
            "terms",
            "state",
            "dismissal",
            "level",
            "severity",
            "priority_reason",
            "assignee",
            "kind",
            "themes",
            "judge",
            "domain",
            "suggested_domain",
            "suggestion_confidence",
            "report_count",
            "voice_count",
            "first_report_at",
            "last_report_at",
            "owed_for",
            "owed_since",
            "fix",
            "pattern",
            "is_published",
        )

    def to_representation(self, instance: Incident) -> dict[str, Any]:
        data = super().to_representation(instance) | {"is_published": bool(instance.publication_id)}
        is_inside = access.is_insider(viewer(self), instance.deployment)
        data["is_titled_by_model"] &= is_inside and not instance.title
        if not is_inside:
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


class TextSerializer(s.Serializer[Any]):
    text = s.CharField()


class NewRemedySerializer(s.Serializer[Any]):
    kind = s.ChoiceField(choices.RemedyKind.choices)
    description = s.CharField()


class LinkSerializer(s.Serializer[Any]):
    incident = Id()
    is_linked = s.BooleanField(default=True)


class TriageSerializer(s.Serializer[Any]):
    title = s.CharField(required=False, allow_blank=True)
    severity = one_of(choices.Severity)
    domain = one_of(choices.Domain)
    assignee = s.EmailField(required=False, allow_null=True)


class DismissalSerializer(s.Serializer[Any]):
    reason = s.ChoiceField(choices.Dismissal.choices)
    note = s.CharField(required=False, allow_blank=True)


class MergeSerializer(s.Serializer[Any]):
    incidents = ids(allow_empty=False, help_text="These are merged into this one.")


class ReportIdsSerializer(s.Serializer[Any]):
    reports = ids(allow_empty=False)


class IncidentNoteSerializer(s.ModelSerializer[Note]):
    author = s.EmailField(source="author.email", allow_null=True)
    kind = s.CharField(help_text="internal, dismissal or outreach.")

    class Meta:
        model = Note
        fields = ("id", "incident", "kind", "author", "text", "written_at")


class ReportRemedySerializer(s.ModelSerializer[Remedy]):
    class Meta:
        model = Remedy
        fields = ("id", "report", "kind", "description", "recorded_at")


class RemedyCorrectionSerializer(s.Serializer[Any]):
    kind = s.ChoiceField(choices.RemedyKind.choices, required=False)
    description = s.CharField(required=False)
