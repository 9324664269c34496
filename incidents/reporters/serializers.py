"""What the holder of a receipt sends to the API, and gets from it."""

from typing import Any

from rest_framework import serializers as s

from core import mail
from core.web.api import Id
from incidents.models import Downgrade, Fix
from incidents.reports.serializers import (
    MessageSerializer,
    RemedySerializer,
    TurnSerializer,
    WithDetails,
)


class ReporterFixSerializer(s.ModelSerializer[Fix]):
    class Meta:
        model = Fix
        fields = ("id", "kind", "description", "due_on", "landed_at")


class DowngradeSerializer(s.ModelSerializer[Downgrade]):
    """That the deployer counts the report as about the service, as no problem, or as no danger."""

    contested_at = s.DateTimeField(source="contest.made_at", allow_null=True)
    upheld = s.BooleanField(source="contest.upheld", allow_null=True)
    ruling = s.CharField(source="contest.ruling", allow_null=True)

    class Meta:
        model = Downgrade
        fields = (
            "id",
            "to",
            "is_learnt",
            "made_at",
            "ended_at",
            "contested_at",
            "upheld",
            "ruling",
        )


class ReceiptSerializer(WithDetails):
    """What became of a report."""

    details_from = "visible_report"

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
    transcript = TurnSerializer(source="visible_report.transcript", many=True)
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
    messages = MessageSerializer(source="visible_report.messages", many=True)
    downgrades = DowngradeSerializer(many=True)
    remedies = RemedySerializer(many=True)


class Address(s.EmailField):
    def to_internal_value(self, data: Any) -> str:
        return mail.clean_address(super().to_internal_value(data))


class SharingSerializer(s.Serializer[Any]):
    masked_only = s.BooleanField(required=False, help_text="The deployer gets the masked text.")
    share_with_providers = s.BooleanField(required=False)
    share_with_researchers = s.BooleanField(required=False)


class AnswerSerializer(s.Serializer[Any]):
    worked = s.BooleanField()
    fix = Id(source="fix_id", required=False)


class ContestSerializer(s.Serializer[Any]):
    reason = s.CharField()
    downgrade = Id(source="downgrade_id", required=False, help_text="Left out: the dismissal.")
