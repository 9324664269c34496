"""What the API takes in. Limits on text are the services' to check and to name."""

from typing import Any

from rest_framework import serializers as s

from core import mail
from core.web.api import Id
from incidents import choices
from incidents.fields import FIELDS
from incidents.transcripts import PROMPT_ROLES, ROLES

MOST_IDS = 500


def optional(help_text: str | None = None) -> s.CharField:
    return s.CharField(required=False, allow_blank=True, allow_null=True, help_text=help_text)


def one_of(values: Any, help_text: str | None = None) -> s.ChoiceField:
    return s.ChoiceField(values.choices, required=False, allow_null=True, help_text=help_text)


def ids(**kwargs: Any) -> s.ListField:
    return s.ListField(child=Id(), max_length=MOST_IDS, **kwargs)


class Address(s.EmailField):
    def to_internal_value(self, data: Any) -> str:
        return mail.clean_address(super().to_internal_value(data))


class SharingSerializer(s.Serializer[Any]):
    masked_only = s.BooleanField(required=False, help_text="The deployer gets the masked text.")
    share_with_providers = s.BooleanField(required=False)
    share_with_researchers = s.BooleanField(required=False)


class NewTurnSerializer(s.Serializer[Any]):
    role = s.ChoiceField(
        sorted({*ROLES, *PROMPT_ROLES}), help_text="System and developer prompts are not stored."
    )
    text = s.CharField(allow_blank=True, trim_whitespace=False)


class NewReportSerializer(SharingSerializer):
    text = s.CharField(help_text="What happened.")
    deployment = optional("The deployment's slug. Give this or `product`.")
    product = optional("The product's name, if it is not listed. The operator routes the report.")
    occurred_on = s.DateField(required=False, allow_null=True)
    summary = optional("What went wrong, in a few words.")
    version = optional("The version of the product.")
    domain = one_of(choices.Domain, "The MIT risk domain.")
    severity = one_of(choices.Severity)
    affected = one_of(choices.Affected)
    reach = one_of(choices.Reach)
    wish = optional("What the reporter would like done.")
    transcript = NewTurnSerializer(many=True, required=False)
    gen_ai = s.DictField(required=False, help_text="OpenTelemetry `gen_ai.*` attributes.")
    hide = s.ListField(child=s.CharField(), required=False, help_text="More phrases to mask.")
    email = Address(
        required=False, allow_blank=True, allow_null=True, max_length=FIELDS["email"].limit
    )
    attributes = s.DictField(child=s.CharField(), required=False, help_text="Group attributes.")


class AcknowledgementSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    receipt = s.CharField()


class TextSerializer(s.Serializer[Any]):
    text = s.CharField()


class AnswerSerializer(s.Serializer[Any]):
    worked = s.BooleanField()
    fix = Id(source="fix_id", required=False)


class ContestSerializer(s.Serializer[Any]):
    reason = s.CharField()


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


class PublicationSerializer(s.Serializer[Any]):
    title = s.CharField()
    summary = s.CharField()


class PublicAnswerSerializer(s.Serializer[Any]):
    answer = s.CharField()
    answered_by = s.CharField()


class JudgementSerializer(s.Serializer[Any]):
    report = Id(source="report_id")
    recurred = s.BooleanField()


class OverrulingSerializer(s.Serializer[Any]):
    report = Id(source="report_id")
    is_overruled = s.BooleanField(default=True)


class NewFixSerializer(s.Serializer[Any]):
    incidents = ids(allow_empty=False)
    kind = s.ChoiceField(choices.FixKind.choices)
    description = s.CharField()
    owner = s.EmailField(required=False, allow_null=True)
    due_on = s.DateField(required=False, allow_null=True)
    links = s.ListField(child=s.CharField(), required=False)


class LandingSerializer(s.Serializer[Any]):
    release = optional("The version of the release that carries it.")
    landed_at = s.DateTimeField(required=False, allow_null=True, help_text="Default: now.")
