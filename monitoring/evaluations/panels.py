"""How evaluations show on the pages of products, models and incidents."""

from typing import Any

from core.actors import Actor
from core.web.panels import panel
from incidents.models import Incident
from incidents.reports import access
from monitoring.evaluations import grid
from monitoring.evaluations.retests import cases
from supplychain.models import AIModel, Deployment, Release

Context = dict[str, Any] | None


@panel("deployment", "monitoring/evaluations/_panel.html")
def of_deployment(viewer: Actor, deployment: Deployment) -> Context:
    found = grid.of_deployment(viewer, deployment)
    return {"grid": found} if found else None


@panel(["model", "release"], "monitoring/evaluations/_panel.html")
def of_subject(viewer: Actor, subject: AIModel | Release) -> Context:
    return {"grid": grid.grid(viewer, subject)}


@panel("incident.aside", "monitoring/evaluations/_retest_panel.html")
def of_incident(viewer: Actor, incident: Incident) -> Context:
    """The latest retests, or a way to them for outsiders, who lack the team's menu."""
    retests = list(cases.retests_of(viewer, incident)[:3])
    is_outside = not access.is_insider(viewer, incident.deployment)
    if retests or (
        (incident.fix_id or is_outside or incident.deployment_id in viewer.granted)
        and cases.shared(viewer, incident).exists()
    ):
        return {"incident": incident, "retests": retests}
    return None


@panel("incident.menu", "monitoring/evaluations/_retest_link.html")
def menu(viewer: Actor, incident: Incident) -> Context:
    return {"incident": incident}
