"""Shows a report's and an incident's kind and themes, and who judged them."""

from typing import Any

from core.actors import Actor
from core.rights import Right
from core.web.panels import panel
from incidents.models import Incident, Report
from incidents.reports import access

_TEMPLATE = "incidents/labelling/_about.html"


@panel("report.aside", _TEMPLATE, order=5)
def on_report(viewer: Actor, report: Report) -> dict[str, Any] | None:
    if not hasattr(report, "assessment"):
        return None
    deployment = report.deployment
    may_triage = deployment and viewer.may(Right.TRIAGE, deployment.deployer_id)
    is_inside = access.is_insider(viewer, deployment)
    return {
        "judged": report.assessment,
        "deployment": deployment,
        "list": "search",
        "selection": f"reports={report.pk}" if may_triage and not report.erased_at else "",
        "downgrades": report.downgrades.filter(ended_at=None) if is_inside else [],
    }


@panel("incident.aside", _TEMPLATE, order=5)
def on_incident(viewer: Actor, incident: Incident) -> dict[str, Any] | None:
    if not incident.kind:
        return None
    may_triage = viewer.may(Right.TRIAGE, incident.deployment.deployer_id)
    return {
        "judged": incident,
        "deployment": incident.deployment,
        "list": "queue",
        "selection": f"incidents={incident.pk}" if may_triage else "",
        "downgrades": [],
    }
