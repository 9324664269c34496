"""A report, as the API gives it to each viewer."""

from typing import Any

from rest_framework import serializers as s

from core.actors import Actor
from core.web.api import viewer_of
from incidents.fields import DETAILS
from incidents.models import Remedy, Report
from incidents.reports import visible
from incidents.reports.erased import erasure_of
from incidents.transcripts import ROLES
from supplychain.lineage.graph import Traces
from supplychain.registry.attribution import Mismatch


def viewer(serializer: s.Field[Any, Any, Any, Any]) -> Actor:
    return viewer_of(serializer.context["request"])


class TurnSerializer(s.Serializer[Any]):
    role = s.ChoiceField(ROLES)
    text = s.CharField(trim_whitespace=False)


class MessageSerializer(s.Serializer[Any]):
    from_reporter = s.BooleanField()
    text = s.CharField()
    sent_at = s.DateTimeField()


class WithDetails(s.Serializer[Any]):
    """Also gives each detail that `incidents.fields` declares."""

    details_from: str | None = None  # the attribute that holds them, if not the instance itself

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            name: s.CharField(source=self.details_from and f"{self.details_from}.{name}")
            for name in DETAILS
        }


class ReportSerializer(WithDetails):
    """A report, in the words that the caller may read."""

    id = s.IntegerField(source="report.pk")
    external_id = s.CharField()
    deployment = s.CharField(source="report.deployment.slug", allow_null=True)
    deployer = s.CharField(source="report.deployment.deployer.name", allow_null=True)
    channel = s.ChoiceField(Report.Channel.choices, source="report.channel")
    status = s.ChoiceField(
        Report.Status.choices,
        source="report.outward_status",
        help_text="`waiting` until all masking is done. Till then, masked words are empty.",
    )
    incident = s.IntegerField(source="report.incident_id", allow_null=True)
    received_at = s.DateTimeField(source="report.received_at")
    occurred_on = s.DateField(source="report.occurred_on", allow_null=True)
    erased_at = s.DateTimeField(source="report.erased_at", allow_null=True)
    erased_by = s.SerializerMethodField(help_text="`reporter`, `operator`, or `site` for its age.")
    is_masked = s.BooleanField()
    text = s.CharField()
    summary = s.CharField()
    summary_source = s.CharField(source="report.summary_source")
    gravity = s.IntegerField(source="report.gravity")
    kind = s.CharField(
        source="report.assessment.kind",
        allow_null=True,
        help_text="`ai`, `service` or `none`. Null until it is read.",
    )
    themes = s.ListField(
        source="report.assessment.themes",
        child=s.CharField(),
        allow_null=True,
        help_text="Their ids, the main one first.",
    )
    judge = s.CharField(
        source="report.assessment.judge",
        allow_null=True,
        help_text="Of those: `encoder`, `language_model`, `examples` or `person`.",
    )
    release = s.CharField(source="report.release.version", allow_null=True)
    attribution = s.CharField(source="report.attribution")
    conflict = s.ChoiceField(
        Mismatch.choices,
        source="report.conflict",
        allow_blank=True,
        help_text="Where the report and the registry disagree. Empty if they do not.",
    )
    models = s.SerializerMethodField()
    upstream_models = s.SerializerMethodField()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        is_read = isinstance(instance, visible.VisibleReport)
        return super().to_representation(
            instance if is_read else visible.read(viewer(self), instance)
        )

    def _traces(self) -> Traces:
        return self.context.setdefault("traces", Traces())

    def get_erased_by(self, visible_report: visible.VisibleReport) -> str | None:
        erasure = erasure_of(visible_report.report)
        return erasure.by if erasure else None

    def get_models(self, visible_report: visible.VisibleReport) -> list[str]:
        return [
            model.name for model in self._traces()[visible_report.report.model_set_id].ai_models
        ]

    def get_upstream_models(self, visible_report: visible.VisibleReport) -> list[str]:
        return [model.name for model in self._traces()[visible_report.report.model_set_id].upstream]


class ReportDetailSerializer(ReportSerializer):
    transcript = TurnSerializer(many=True)
    wish = s.CharField()
    gen_ai = s.DictField(child=s.CharField())
    messages = MessageSerializer(many=True)


class RemedySerializer(s.ModelSerializer[Remedy]):
    class Meta:
        model = Remedy
        fields = ("id", "kind", "description", "recorded_at")
