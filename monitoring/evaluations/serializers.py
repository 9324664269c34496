"""What the API of evaluations takes and gives."""

import json
from dataclasses import asdict
from io import BytesIO
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from core.web.api import Id, viewer_of
from incidents.fields import MAX_NOTE
from monitoring.evaluations import services
from monitoring.evaluations.cards.reading import cautions
from monitoring.evaluations.outcomes.figures import figures
from monitoring.models.evaluations import Data, Evaluation, Level, Measure, Protocol, Retest, Stage

_RULE = ("measure", "threshold", "reference", "expected")
_STATEMENT = ("id", "title", "model", "deployment", "party", "by", "recorded_at", "is_public")


@extend_schema_field(str)
class Upload(s.Field[Any, Any, Any, Any]):
    def __init__(self) -> None:
        super().__init__(help_text="A multipart file, or in JSON the file's text.")

    def to_internal_value(self, data: Any) -> IO[bytes]:
        if isinstance(data, UploadedFile):
            return data
        if isinstance(data, str):
            return BytesIO(data.encode(errors="replace"))
        raise s.ValidationError("Give a file, or its text.")


def _text(limit: int, **options: Any) -> s.CharField:
    return s.CharField(max_length=limit, required=False, allow_blank=True, **options)


def _names(help_text: str) -> s.ListField:
    child = s.CharField(max_length=services.MAX_NAME)
    return s.ListField(
        child=child, max_length=services.MAX_NAMES, required=False, help_text=help_text
    )


class SubjectSerializer(s.Serializer[Any]):
    model = s.CharField(required=False, help_text="provider/name. Give this or a deployment.")
    deployment = s.CharField(required=False, help_text="Its slug.")
    version = s.CharField(required=False, help_text="Of its release; the live one unless given.")


class RuleSerializer(s.Serializer[Any]):
    measure = s.ChoiceField(Measure.choices, default=Measure.RATIO)
    threshold = s.FloatField(required=False, help_text="0.8 for a ratio, 0.05 for harm.")
    reference = _text(services.MAX_NAME, help_text="The group selected most often, unless given.")
    expected = _names("Groups that should appear.")


class NewProtocolSerializer(SubjectSerializer, RuleSerializer):
    title = s.CharField(max_length=services.MAX_TITLE)
    plan = s.CharField(max_length=services.MAX_PLAN)
    planned_runs = s.IntegerField(min_value=1, max_value=services.MAX_RUNS, default=1)
    is_public = s.BooleanField(default=False)


class EntrySerializer(SubjectSerializer):
    title = _text(services.MAX_TITLE)
    stage = s.ChoiceField(Stage.choices)
    data = s.ChoiceField(Data.choices)  # type: ignore[assignment]
    performed_on = s.DateField(required=False)
    summary = _text(services.MAX_SUMMARY)
    link = s.URLField(max_length=services.MAX_LINK, required=False, allow_blank=True)
    protocol = Id(required=False)
    is_public = s.BooleanField(default=False)


class NewEvaluationSerializer(EntrySerializer):
    title = s.CharField(max_length=services.MAX_TITLE)
    level = s.ChoiceField(Level.labels)


class NewCardSerializer(EntrySerializer):
    file = Upload()


class NewAuditSerializer(EntrySerializer, RuleSerializer):
    file = Upload()
    level = s.ChoiceField(Level.labels, default=Level(services.Entry.level).label)
    group_columns = _names("Crossed, if there are several.")
    outcome_column = _text(services.MAX_NAME)
    counted = _names("The outcomes that count as selected, or as harm.")
    condition_columns = _names("In place of the usual names.")


class RetractionSerializer(s.Serializer[Any]):
    reason = s.CharField(max_length=MAX_NOTE)


class NewRetestSerializer(s.Serializer[Any]):
    incident = Id()
    before = s.CharField(allow_blank=True, help_text="The earlier release's version.")
    after = s.CharField(help_text="The later release's version.")
    file = Upload()
    summary = _text(services.MAX_SUMMARY)


class StatementSerializer(s.ModelSerializer[Any]):
    model = s.CharField(source="ai_model", allow_null=True)
    deployment = s.CharField(source="deployment.slug", allow_null=True)
    party = s.CharField()
    by = s.CharField()


class ProtocolSerializer(StatementSerializer):
    class Meta:
        model = Protocol
        fields = (*_STATEMENT, "plan", "planned_runs", *_RULE, "runs")


class EvaluationSerializer(StatementSerializer):
    version = s.CharField(source="release.version", allow_null=True)
    level = s.CharField(source="get_level_display")

    class Meta:
        model = Evaluation
        fields: tuple[str, ...] = (
            *_STATEMENT,
            "version",
            "method",
            "stage",
            "data",
            "level",
            "performed_on",
            "summary",
            "link",
            "protocol",
            "was_planned",
            *_RULE,
            "finding",
            "sha256",
            "retracted_at",
            "retraction",
        )


class EvaluationDetailSerializer(EvaluationSerializer):
    results = s.SerializerMethodField(help_text="A card with its cautions, or an audit's figures.")

    class Meta(EvaluationSerializer.Meta):
        fields = (*EvaluationSerializer.Meta.fields, "results")

    def get_results(self, evaluation: Evaluation) -> dict[str, Any] | None:
        if evaluation.method == Evaluation.Method.OUTCOMES:
            return asdict(figures(viewer_of(self.context["request"]), evaluation))
        if evaluation.method == Evaluation.Method.CARD:
            card = json.loads(evaluation.content)
            return {"card": card, "cautions": cautions(card)}
        return None


class ListedSerializer(s.Serializer[Any]):
    id = s.SerializerMethodField(help_text="Null unless you may read it.")
    subject = s.CharField(source="evaluation.subject_name")
    level = s.CharField(source="evaluation.get_level_display")
    performed_on = s.DateField(source="evaluation.performed_on")

    def get_id(self, listed: Any) -> int | None:
        return listed.evaluation.pk if listed.is_open else None


class CellSerializer(s.Serializer[Any]):
    stage, party, state, level = (s.CharField() for _ in range(4))
    data = s.CharField()  # type: ignore[assignment]
    is_required, is_owed, holds_reports = (s.BooleanField() for _ in range(3))
    current, stale, upstream = (ListedSerializer(many=True) for _ in range(3))


class GridSerializer(s.Serializer[Any]):
    name = s.CharField()
    replaced_by = s.CharField(allow_null=True)
    reports = s.IntegerField(allow_null=True)
    cells = CellSerializer(many=True)


class RetestSerializer(s.ModelSerializer[Retest]):
    before = s.CharField(source="before.version")
    after = s.CharField(source="evaluation.release.version")
    by = s.CharField(source="evaluation.by")
    recorded_at = s.DateTimeField(source="evaluation.recorded_at")
    verifies = s.BooleanField()
    failed_before, failed_after, untested = (s.ListField(child=Id()) for _ in range(3))

    class Meta:
        model = Retest
        fields = (
            "id",
            "incident",
            "fix",
            "before",
            "after",
            "by",
            "recorded_at",
            "outcome",
            "weight",
            "verifies",
            "failed_before",
            "failed_after",
            "untested",
        )
