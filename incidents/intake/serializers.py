"""A new report, as the API takes and acknowledges it."""

from typing import Any

from rest_framework import serializers as s

from core.web.api import one_of, optional
from incidents import choices
from incidents.fields import FIELDS
from incidents.reporters.serializers import Address, SharingSerializer
from incidents.transcripts import PROMPT_ROLES, ROLES


class NewTurnSerializer(s.Serializer[Any]):
    role = s.ChoiceField(
        sorted({*ROLES, *PROMPT_ROLES}), help_text="System and developer prompts are not stored."
    )
    text = s.CharField(allow_blank=True, trim_whitespace=False)


class NewReportSerializer(SharingSerializer):
    text = optional("What happened. With a key, it may be left out where there is a conversation.")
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
