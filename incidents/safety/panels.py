"""What other pages show of the safety list."""

from typing import Any

from django.db import Error as DatabaseError

from core.actors import Actor
from core.rights import Right
from core.web.panels import panel
from incidents.models import Incident, Report, SafetyEntry
from incidents.safety import selectors
from incidents.safety.rows import rows

MAX_SHOWN = 5


@panel("header", "incidents/safety/_link.html")
def in_header(viewer: Actor, _: None) -> dict[str, Any]:
    try:
        return {"waiting": selectors.count_waiting(viewer)}
    except DatabaseError:  # the page that tells of an outage has a header too
        return {}


@panel("report", "incidents/safety/_report.html", order=10)
def on_report(viewer: Actor, report: Report) -> dict[str, Any] | None:
    ids = selectors.entries(viewer).filter(report=report).values_list("pk", flat=True)
    if found := rows(viewer, list(ids)):
        return {"row": found[0]}
    deployer_id = report.deployment.deployer_id if report.deployment else None
    may_add = viewer.may(Right.TRIAGE, deployer_id) and not report.erased_at
    return {"report": report} if may_add else None


@panel("incident", "incidents/safety/_incident.html", order=5)
def on_incident(viewer: Actor, incident: Incident) -> dict[str, Any] | None:
    own = selectors.entries(viewer).filter(report__incident=incident).select_related("owner")
    found = own.exclude(verdict=SafetyEntry.Verdict.NO_DANGER).order_by(*SafetyEntry.RANKING)
    entries = list(found[: MAX_SHOWN + 1])
    return (
        {"entries": entries[:MAX_SHOWN], "has_more": len(entries) > MAX_SHOWN} if entries else None
    )
