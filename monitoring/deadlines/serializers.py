"""What the API takes and gives for legal clocks."""

from typing import Any

from rest_framework import serializers as s

from core.models import Organisation
from core.web.api import Id
from monitoring.deadlines import facts, rules
from monitoring.models.deadlines import Clock, FilingCorrection, SeriousMark


def _facts(**options: Any) -> s.ListField:
    return s.ListField(child=s.ChoiceField(list(facts.LABELS)), max_length=100, **options)


def _party(**options: Any) -> Any:
    return s.SlugRelatedField(slug_field="slug", queryset=Organisation.objects.all(), **options)


class EarlierFilingSerializer(s.ModelSerializer[FilingCorrection]):
    """A filing as it stood until it was corrected or withdrawn, at `made_at`."""

    class Meta:
        model = FilingCorrection
        fields = [
            "filed_at",
            "filing_recorded_at",
            "reference",
            "is_withdrawal",
            "reason",
            "made_at",
        ]


class ClockSerializer(s.ModelSerializer[Clock]):
    state = s.ChoiceField(Clock.State.choices)
    is_recorded_late = s.BooleanField()
    is_corrected_from_late = s.BooleanField()
    corrections = EarlierFilingSerializer(many=True)

    class Meta:
        model = Clock
        fields = [
            "id",
            "mark",
            "rule",
            "duty",
            "name",
            "recipient",
            "state",
            "starts_at",
            "due_at",
            "applies_from",
            "filed_at",
            "filing_recorded_at",
            "is_recorded_late",
            "reference",
            "stopped_at",
            "stop_reason",
            "is_corrected_from_late",
            "corrections",
        ]


class SeriousMarkSerializer(s.ModelSerializer[SeriousMark]):
    incident = s.IntegerField(source="incident.current.pk")
    deployment = s.CharField(source="incident.deployment.slug")
    organisation = s.CharField(source="organisation.slug")
    facts = _facts()
    clocks = ClockSerializer(many=True)

    class Meta:
        model = SeriousMark
        fields = [
            "id",
            "incident",
            "deployment",
            "organisation",
            "marked_at",
            "was_told",
            "facts",
            "aware_at",
            "risk_known_at",
            "resolved_at",
            "withdrawn_at",
            "withdrawal_reason",
            "clocks",
        ]


class StatementSerializer(s.Serializer[Any]):
    facts = _facts()
    aware_at = s.DateTimeField(required=False)
    risk_known_at = s.DateTimeField(required=False, allow_null=True)


class MarkingSerializer(StatementSerializer):
    incident = Id()
    organisation = _party(required=False)
    tell = _party(many=True, required=False)


class RestatementSerializer(StatementSerializer):
    facts = _facts(required=False)
    reason = s.CharField(required=False, allow_blank=True)


class TellingSerializer(s.Serializer[Any]):
    provider = _party()
    standing = _facts(required=False)


class ResolutionSerializer(s.Serializer[Any]):
    resolved_at = s.DateTimeField(allow_null=True)
    reason = s.CharField(required=False, allow_blank=True)


class SeriousWithdrawalSerializer(s.Serializer[Any]):
    reason = s.CharField()


class FilingSerializer(s.Serializer[Any]):
    filed_at = s.DateTimeField(required=False)
    reference = s.CharField(required=False, allow_blank=True)


class FilingCorrectionSerializer(FilingSerializer):
    reason = s.CharField()


class DeadlineRuleSerializer(s.Serializer[Any]):
    key = s.CharField()
    name = s.CharField()
    duty = s.CharField()
    recipient = s.CharField()
    needs = _facts()
    hours = s.IntegerField(allow_null=True)
    counted_from = s.ChoiceField(rules.Start.choices)
    follows = s.CharField()
    starts_on = s.DateField()
    later_for = _facts()
    later_start = s.DateField(allow_null=True)
    note = s.CharField()
    is_active = s.BooleanField()
