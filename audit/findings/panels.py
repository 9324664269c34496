"""What other pages show of findings."""

from typing import Any

from django.db.models import QuerySet

from audit.findings import selectors
from audit.models import Finding
from core.actors import Actor
from core.models import Organisation
from core.web.panels import panel
from incidents.models import Incident
from incidents.reports import access


def _card(found: QuerySet[Finding], **more: Any) -> dict[str, Any] | None:
    newest = list(found[:5])
    return {"findings": newest, **more} if newest else None


@panel("profile", "audit/findings/_findings_card.html")
def on_organisation(viewer: Actor, organisation: Organisation) -> dict[str, Any] | None:
    found = selectors.findings(viewer).filter(organisation=organisation)
    return _card(found, organisation=organisation)


@panel(["published", "incident.aside"], "audit/findings/_findings_card.html")
def on_incident(viewer: Actor, incident: Incident) -> dict[str, Any] | None:
    if not (incident.publication_id or access.is_insider(viewer, incident.deployment)):
        return None
    return _card(selectors.standing(viewer).filter(incident__in=incident.family()))
