"""Reports as CSV."""

from collections.abc import Iterator
from functools import cache, partial

from django.db.models import Q, QuerySet

from core.actors import Actor
from core.files.tables import csv_lines
from incidents.models import Report, SafetyEntry
from incidents.reports import access, visible
from supplychain.lineage.graph import Traces

REPORT_COLUMNS = (
    "deployment",
    "id",
    "external_id",
    "occurred_on",
    "text",
    "summary",
    "incident",
    "deployer",
    "models",
    "upstream_models",
    "release",
    "attribution",
    "version",
    "channel",
    "received_at",
    "status",
    "incident_state",
    "conflict",
    "kind",
    "gravity",
    "themes",
    "safety_rank",
)


def _safety_ranks(viewer: Actor, deployment_id: int | None) -> dict[int, int]:
    """Each report's place on its product's safety list: those that wait first, then the dangers."""
    if not (viewer.is_operator or access.deployments(viewer).filter(pk=deployment_id or 0)):
        return {}
    listed = SafetyEntry.objects.filter(ended_at=None, report__deployment=deployment_id)
    if not viewer.is_operator:
        listed = listed.filter(deployment=deployment_id)
    listed = listed.exclude(verdict=SafetyEntry.Verdict.NO_DANGER)
    ranked = listed.alias(is_judged=Q(judged_at__isnull=False)).order_by(
        "is_judged", *SafetyEntry.RANKING
    )
    return {pk: rank for rank, pk in enumerate(ranked.values_list("report", flat=True), 1)}


def reports_csv(viewer: Actor, reports: QuerySet[Report], *, raw: bool = False) -> Iterator[str]:
    traces, ranks = Traces(), cache(partial(_safety_ranks, viewer))

    def row(report: Report) -> list[object]:
        visible_report, trace = visible.read(viewer, report), traces[report.model_set_id]
        deployment, read = report.deployment, getattr(report, "assessment", None)
        return [
            deployment and deployment.slug,
            report.pk,
            visible_report.external_id,
            report.occurred_on,
            visible_report.text,
            visible_report.summary,
            report.incident_id,
            deployment and deployment.deployer,
            *("; ".join(map(str, models)) for models in (trace.ai_models, trace.upstream)),
            report.release and report.release.version,
            report.attribution,
            visible_report.version,
            report.channel,
            report.received_at.isoformat(timespec="seconds"),
            "erased" if report.erased_at else report.outward_status,
            report.incident and report.incident.state,
            report.conflict,
            read and read.kind,
            read and report.gravity,
            read and "; ".join(read.themes),
            ranks(report.deployment_id).get(report.pk),
        ]

    found = visible.for_lists(reports).select_related("incident").order_by("pk")
    return csv_lines(REPORT_COLUMNS, map(row, found.iterator(1000)), raw=raw)
