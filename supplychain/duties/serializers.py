"""Tiers, disclosures and what is owed, as the API takes and gives them."""

from typing import Any

from rest_framework import serializers as s

from supplychain.models.duties import Assessment, Audience, BaseRates, Tier


class TierField(s.ChoiceField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__([name.lower() for name in Tier.names], **kwargs)

    def to_internal_value(self, data: Any) -> Any:
        return Tier[super().to_internal_value(data).upper()]

    def to_representation(self, value: Any) -> str:
        return Tier(value).name.lower()


class RiskAnswersSerializer(s.Serializer[Any]):
    severity = s.ChoiceField(Assessment.Severity.choices)
    is_unavoidable = s.BooleanField(help_text="People cannot choose not to be subject to it.")
    reach = s.ChoiceField(Assessment.Reach.choices)
    hits_disadvantaged = s.BooleanField()


class TierRulingSerializer(s.Serializer[Any]):
    tier = TierField(allow_null=True, help_text="Null gives it back to the rule.")
    reason = s.CharField()


class EvaluationKindSerializer(s.Serializer[Any]):
    timing = s.CharField()
    data = s.CharField()  # type: ignore[assignment]
    by = s.CharField()


class TierSerializer(s.Serializer[Any]):
    tier = TierField()
    basis = s.ChoiceField(["default", "rule", "operator"])
    answers = RiskAnswersSerializer(allow_null=True)
    points = s.IntegerField(allow_null=True)
    by_rule = TierField(allow_null=True)
    reason = s.CharField(help_text="The operator's, where they overruled the rule.")
    answer_days = s.IntegerField()
    required_evaluations = EvaluationKindSerializer(many=True)


class DisclosedFieldSerializer(s.Serializer[Any]):
    name = s.CharField(source="question.name")
    title = s.CharField(source="question.label")
    owed_from = TierField(source="question.owed_from")
    is_disclosed = s.BooleanField(source="is_given")
    audience = s.ChoiceField(Audience.choices)
    text = s.CharField(allow_null=True, help_text="Null if it is not disclosed, or not to you.")


class DisclosureSerializer(s.Serializer[Any]):
    version = s.IntegerField(help_text="0 until something is disclosed.")
    recorded_at = s.DateTimeField(allow_null=True)
    by_operator = s.BooleanField()
    answers = DisclosedFieldSerializer(many=True)


class DisclosureVersionSerializer(DisclosureSerializer):
    changed = s.SerializerMethodField()

    def get_changed(self, version: Any) -> list[str]:
        return [after.question.name for _, after in version.changes]


class NewDisclosureSerializer(s.Serializer[Any]):
    texts = s.DictField(child=s.CharField(allow_blank=True), help_text="By field.")
    audiences = s.DictField(child=s.ChoiceField(Audience.choices), required=False)


class BaseRatesSerializer(s.ModelSerializer[BaseRates]):
    shares = s.DictField(child=s.FloatField(), help_text='Such as {"gender=woman": 0.4}.')

    class Meta:
        model = BaseRates
        fields = ("version", "recorded_at", "source", "shares", "basis")
        read_only_fields = ("version", "recorded_at", "source")


class OwedSerializer(s.Serializer[Any]):
    what = s.CharField()
    url = s.CharField(help_text="The page on which to do it.")
    deployment = s.CharField(source="deployment.slug", allow_null=True)
    due_at = s.DateTimeField(allow_null=True)
