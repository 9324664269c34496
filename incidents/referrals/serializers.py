"""What the API takes and gives for referrals and upstream fixes."""

from typing import Any

from rest_framework import serializers

from core.web.api import Id, ids
from incidents.fixes import adoption
from incidents.models.referrals import Cause, Referral
from incidents.states import State

Serializer = serializers.Serializer[Any]
Words = serializers.CharField


class NewReferralSerializer(Serializer):
    incident = Id(required=False, help_text="Give this or `pattern`.")
    pattern = Id(required=False)
    model = Words(max_length=200, help_text="provider/name of a model in the lineage.")
    note = Words(required=False, allow_blank=True)
    due_on = serializers.DateField(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("incident" in attrs) == ("pattern" in attrs):
            raise serializers.ValidationError("Give either `incident` or `pattern`.")
        return attrs


class ReferralAnswerSerializer(Serializer):
    answer = serializers.ChoiceField(Referral.Answer.choices)
    cause = serializers.ChoiceField(Cause.choices)
    reason = Words(required=False, allow_blank=True, help_text="Needed for a dispute.")


class ReferralRulingSerializer(Serializer):
    cause = serializers.ChoiceField(Cause.choices)
    ruling = Words()


class NamedFixSerializer(Serializer):
    upstream_fix = Id()


class TakeUpSerializer(Serializer):
    incident = Id()


class NewUpstreamFixSerializer(Serializer):
    affected = serializers.ListField(child=Words(max_length=200), min_length=1, max_length=200)
    fixed_model = Words(help_text="provider/name. It is added to the registry if it is missing.")
    title = Words()
    description = Words()
    referrals = ids(default=list)


class ReferralSerializer(Serializer):
    """Serialises a `Case`."""

    id = serializers.IntegerField(source="referral.pk")
    state = Words(
        source="referral.state", help_text="open, overdue, accepted, disputed or withdrawn"
    )
    incident = serializers.IntegerField(source="incident.pk", help_text="After any merges.")
    incident_state = Words(source="incident.state", help_text=", ".join(State.values))
    title = Words(help_text="For a provider: the published title, or the kind of harm.")
    deployment = Words(source="incident.deployment.slug")
    model = Words(source="referral.ai_model.name")
    provider = Words(source="referral.ai_model.provider.name")
    by_operator = serializers.BooleanField(source="referral.by_operator")
    note = Words()
    referred_at = serializers.DateTimeField(source="referral.referred_at")
    due_on = serializers.DateField(source="referral.due_on")
    answered_at = serializers.DateTimeField(source="referral.answered_at", allow_null=True)
    is_relayed = serializers.BooleanField(source="referral.is_relayed")
    cause = Words(source="referral.cause")
    reason = Words(source="referral.reason")
    ruled_cause = Words(source="referral.ruled_cause")
    ruling = Words(source="referral.ruling")
    upstream_fix = serializers.IntegerField(source="referral.upstream_fix_id", allow_null=True)


class MadeReferralsSerializer(Serializer):
    referrals = ReferralSerializer(many=True)


class SharedReportSerializer(Serializer):
    """Serialises a masked `Reading`."""

    id = serializers.IntegerField(source="report.pk")
    occurred_on = serializers.DateField(source="report.occurred_on", allow_null=True)
    release = Words(source="report.release.version", allow_null=True)
    summary = Words()
    text = Words()
    transcript = serializers.ListField(child=serializers.DictField(child=Words()))


class UpstreamFixSerializer(Serializer):
    id = serializers.IntegerField()
    title = Words()
    description = Words()
    provider = Words(source="fixed_model.provider.name")
    affected = serializers.ListField(child=Words(), source="affected.all")
    fixed_model = Words(source="fixed_model.name")
    announced_at = serializers.DateTimeField()
    is_relayed = serializers.BooleanField()


class AdoptionSerializer(Serializer):
    """Serialises a `Standing`."""

    deployment = Words(source="deployment.slug")
    state = Words(help_text=", ".join(adoption.STATES))
    release = Words(source="release.version", allow_null=True)
    affected = serializers.ListField(child=Words())
    told_at = serializers.DateTimeField(allow_null=True)
    adopted_on = serializers.DateField(allow_null=True)
    is_backdated = serializers.BooleanField()
    planned_on = serializers.DateField(source="planned.starts_on", allow_null=True)
    days = serializers.IntegerField(
        allow_null=True, help_text="From being told until adopting or, while exposed, until today."
    )
