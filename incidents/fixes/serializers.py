"""Fixes and their verdicts, as the API takes and gives them."""

from typing import Any

from rest_framework import serializers as s

from core.web.api import Id, ids, optional
from incidents import choices
from incidents.models import Fix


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
            "id",
            "deployment",
            "incidents",
            "kind",
            "description",
            "owner",
            "due_on",
            "links",
            "recorded_at",
            "release",
            "landed_at",
            "landing_recorded_at",
            "withdrawn_at",
        )

    def get_incidents(self, fix: Fix) -> list[int]:
        return sorted({row.incident.current().pk for row in fix.coverage.all()})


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


class FixCorrectionSerializer(s.Serializer[Any]):
    kind = s.ChoiceField(choices.FixKind.choices, required=False)
    description = s.CharField(required=False)
    owner = s.EmailField(required=False, allow_null=True)
    due_on = s.DateField(required=False, allow_null=True)
    links = s.ListField(child=s.CharField(), required=False)
    release = optional("Once it has landed: the version of the release that carries it.")
    landed_at = s.DateTimeField(required=False, help_text="Once it has landed.")
