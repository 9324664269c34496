"""Reports as CSV."""

from collections.abc import Iterator

from django.db.models import QuerySet

from core.actors import Actor
from core.files.tables import csv_lines
from incidents.models import Report
from incidents.reports import visible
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
)


def reports_csv(viewer: Actor, reports: QuerySet[Report], *, raw: bool = False) -> Iterator[str]:
    traces = Traces()

    def row(report: Report) -> list[object]:
        visible_report, trace = visible.read(viewer, report), traces[report.model_set_id]
        deployment = report.deployment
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
            "erased" if report.erased_at else report.status,
            report.incident and report.incident.state,
            report.conflict,
        ]

    found = visible.for_lists(reports).select_related("incident").order_by("pk")
    return csv_lines(REPORT_COLUMNS, map(row, found.iterator(1000)), raw=raw)
