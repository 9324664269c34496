"""What the API takes from a trust team."""

from typing import Any

from rest_framework import serializers as s

from core.web.api import Id, ids, one_of
from incidents import choices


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
