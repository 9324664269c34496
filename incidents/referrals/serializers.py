"""What the API takes and gives for referrals and upstream fixes."""

from typing import Any

from rest_framework import serializers as s

from core.web.api import Id, ids
from incidents.fixes import adoption
from incidents.models.referrals import Cause, Referral
from incidents.referrals.upstream import MAX_AFFECTED
from incidents.states import State
from supplychain.lineage.ai_models import MAX_NAME


class NewReferralSerializer(s.Serializer[Any]):
    incident = Id(required=False, help_text="Give this or `pattern`.")
    pattern = Id(required=False)
    model = s.CharField(max_length=MAX_NAME, help_text="provider/name of a model in the lineage.")
    note = s.CharField(required=False, allow_blank=True)
    due_on = s.DateField(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("incident" in attrs) == ("pattern" in attrs):
            raise s.ValidationError("Give either `incident` or `pattern`.")
        return attrs


class ReferralAnswerSerializer(s.Serializer[Any]):
    answer = s.ChoiceField(Referral.Answer.choices)
    cause = s.ChoiceField(Cause.choices)
    reason = s.CharField(required=False, allow_blank=True, help_text="Needed for a dispute.")


class ReferralRulingSerializer(s.Serializer[Any]):
    cause = s.ChoiceField(Cause.choices)
    ruling = s.CharField()


class NamedFixSerializer(s.Serializer[Any]):
    upstream_fix = Id()


class TakeUpSerializer(s.Serializer[Any]):
    incident = Id()


class NewUpstreamFixSerializer(s.Serializer[Any]):
    affected = s.ListField(
        child=s.CharField(max_length=MAX_NAME), min_length=1, max_length=MAX_AFFECTED
    )
    fixed_model = s.CharField(
        help_text="provider/name. It is added to the registry if it is missing."
    )
    title = s.CharField()
    description = s.CharField()
    referrals = ids(default=list)


class ReferralSerializer(s.Serializer[Any]):
    """Serialises a `Case`."""

    id = s.IntegerField(source="referral.pk")
    state = s.CharField(
        source="referral.state", help_text="open, overdue, accepted, disputed or withdrawn"
    )
    incident = s.IntegerField(source="incident.pk", help_text="After any merges.")
    incident_state = s.CharField(source="incident.state", help_text=", ".join(State.values))
    title = s.CharField(help_text="For a provider: the published title, or the kind of harm.")
    deployment = s.CharField(source="incident.deployment.slug")
    model = s.CharField(source="referral.ai_model.name")
    provider = s.CharField(source="referral.ai_model.provider.name")
    by_operator = s.BooleanField(source="referral.by_operator")
    note = s.CharField()
    referred_at = s.DateTimeField(source="referral.referred_at")
    due_on = s.DateField(source="referral.due_on")
    answered_at = s.DateTimeField(source="referral.answered_at", allow_null=True)
    is_relayed = s.BooleanField(source="referral.is_relayed")
    cause = s.CharField(source="referral.cause")
    reason = s.CharField(source="referral.reason")
    ruled_cause = s.CharField(source="referral.ruled_cause")
    ruling = s.CharField(source="referral.ruling")
    upstream_fix = s.IntegerField(source="referral.upstream_fix_id", allow_null=True)


class MadeReferralsSerializer(s.Serializer[Any]):
    referrals = ReferralSerializer(many=True)


class SharedReportSerializer(s.Serializer[Any]):
    """Serialises a masked `Reading`."""

    id = s.IntegerField(source="report.pk")
    occurred_on = s.DateField(source="report.occurred_on", allow_null=True)
    release = s.CharField(source="report.release.version", allow_null=True)
    is_withheld = s.BooleanField(help_text="It is still being masked, so its words are empty.")
    summary = s.CharField()
    text = s.CharField()
    transcript = s.ListField(child=s.DictField(child=s.CharField()))


class UpstreamFixSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    title = s.CharField()
    description = s.CharField()
    provider = s.CharField(source="fixed_model.provider.name")
    affected = s.ListField(child=s.CharField(), source="affected.all")
    fixed_model = s.CharField(source="fixed_model.name")
    announced_at = s.DateTimeField()
    is_relayed = s.BooleanField()


class AdoptionSerializer(s.Serializer[Any]):
    """Serialises a `Standing`."""

    deployment = s.CharField(source="deployment.slug")
    state = s.CharField(help_text=", ".join(adoption.STATES))
    release = s.CharField(source="release.version", allow_null=True)
    affected = s.ListField(child=s.CharField())
    told_at = s.DateTimeField(allow_null=True)
    adopted_on = s.DateField(allow_null=True)
    is_backdated = s.BooleanField()
    planned_on = s.DateField(source="planned.starts_on", allow_null=True)
    days = s.IntegerField(
        allow_null=True, help_text="From being told until adopting or, while exposed, until today."
    )
