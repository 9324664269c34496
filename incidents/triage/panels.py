"""Shows beside an incident its product's tier and standard, and when its answer is due."""

from typing import Any

from core.actors import Actor
from core.web.panels import panel
from incidents.models import Incident
from incidents.triage import citations, queues
from supplychain.duties import selectors as duties
from supplychain.standards import selectors as standards


@panel("incident.aside", "supplychain/standards/_incident.html", order=20)
def on_incident(viewer: Actor, incident: Incident) -> dict[str, Any]:
    dated = queues.with_due_dates(Incident.objects.filter(pk=incident.pk))
    return {
        "deployment": incident.deployment,
        "tier": duties.tier_of(incident.deployment),
        "due": dated.values("answer_due_at", "is_overdue").get(),
        "standard": standards.in_force(incident.deployment),
        "decision": citations.last_decision(incident),
    }
