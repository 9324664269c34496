"""What other pages show of bundles of evidence."""

from typing import Any

from core.actors import Actor
from core.web.panels import panel
from incidents.models import Incident, Report
from incidents.reports import access


@panel("story.choices", "audit/bundles/_proof.html", order=90)
def proof(viewer: Actor, report: Report) -> dict[str, Any]:
    return {"report": report}


@panel("incident.aside", "audit/bundles/_evidence.html", order=90)
def evidence(viewer: Actor, incident: Incident) -> dict[str, Any] | None:
    return {"incident": incident} if access.is_insider(viewer, incident.deployment) else None
