"""What other pages show of the catalogues."""

from typing import Any

from core.actors import Actor
from core.models import Organisation
from core.web.panels import panel
from incidents.catalogue import selectors
from incidents.models import Incident


@panel("incident.aside", "incidents/catalogue/_like.html", order=80)
def beside_incident(viewer: Actor, incident: Incident) -> dict[str, Any] | None:
    found = selectors.like_incident(viewer, incident)
    return {"entries": found} if found else None


@panel("published", "incidents/catalogue/_like.html", order=80)
def beside_published(viewer: Actor, incident: Incident) -> dict[str, Any] | None:
    found = selectors.like_published(incident)
    return {"entries": found} if found else None


@panel("profile", "incidents/catalogue/_naming.html", order=80)
def on_profile(viewer: Actor, organisation: Organisation) -> dict[str, Any] | None:
    found = selectors.naming(selectors.listed(), organisation)
    count = found.count()
    return {"entries": found[:3], "count": count, "organisation": organisation} if count else None


@panel("inbox", "incidents/catalogue/_first_day.html", order=90)
def first_day(viewer: Actor, record: None) -> dict[str, Any] | None:
    return None if selectors.entries().exists() else {}
