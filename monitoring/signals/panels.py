"""How signals show on other topics' pages."""

from typing import Any

from django.db.models import QuerySet

from core.actors import Actor
from core.models import Organisation
from core.web.panels import panel
from incidents.fixes import verdicts
from incidents.grouping.selectors import leads_to
from incidents.models import Incident, Pattern, Report
from incidents.reports import access
from incidents.states import State
from monitoring.models.signals import Signal
from monitoring.signals import fixes, selectors
from monitoring.signals.wording import worded
from supplychain.models import AIModel, Deployment

Context = dict[str, Any] | None
FEW = 3


def _open(viewer: Actor) -> QuerySet[Signal]:
    return selectors.signals(viewer).filter(state=Signal.State.OPEN)


def _listed(viewer: Actor, signals: Any) -> Context:
    found = worded(viewer, signals[:FEW])
    return {"signals": found} if found else None


@panel("incident", "monitoring/signals/_notices.html")
def surges(viewer: Actor, incident: Incident) -> Context:
    own = _open(viewer).filter(kind=Signal.Kind.SURGE, incident__in=incident.family())
    return _listed(viewer, own)


@panel("incident.aside", "monitoring/signals/_verdict.html")
def verdict(viewer: Actor, incident: Incident) -> Context:
    is_landed = incident.fix and incident.fix.landed_at
    if not (is_landed and access.is_insider(viewer, incident.deployment)):
        return None
    given = fixes.given(incident)
    return {"incident": incident, "signals": worded(viewer, [given] if given else [])}


@panel("incident.menu", "monitoring/signals/_menu.html")
def menu(viewer: Actor, incident: Incident) -> Context:
    return {"incident": incident}


@panel("pattern", "monitoring/signals/_notices.html")
def upstream(viewer: Actor, pattern: Pattern) -> Context:
    found = selectors.signals(viewer).filter(kind=Signal.Kind.UPSTREAM).defer("series")
    return _listed(viewer, [s for s in found if leads_to(s.pattern_id or 0) == pattern.pk])


@panel("model", "monitoring/signals/_notices.html")
def of_model(viewer: Actor, model: AIModel) -> Context:
    return _listed(viewer, _open(viewer).filter(ai_model=model)) if viewer.user else None


@panel("deployment", "monitoring/signals/_link.html")
def of_deployment(viewer: Actor, deployment: Deployment) -> Context:
    return {"deployment": deployment} if access.is_insider(viewer, deployment) else None


@panel("organisation", "monitoring/signals/_card.html")
def of_organisation(viewer: Actor, organisation: Organisation) -> Context:
    found = _open(viewer)
    own = found.filter(deployment__deployer=organisation) | found.filter(
        ai_model__provider=organisation
    )
    return _listed(viewer, own)


@panel("inbox", "monitoring/signals/_card.html")
def of_operator(viewer: Actor, nothing: None) -> Context:
    """Upstream signals, and those of deployers that nobody has claimed."""
    return _listed(viewer, _open(viewer).filter(deployment__deployer__memberships=None))


@panel("story", "monitoring/signals/_story.html")
def evidence(viewer: Actor, report: Report) -> Context:
    """Show a reporter what verified an unpublished incident's fix, with no numbers."""
    incident = report.incident
    if incident and incident.state == State.VERIFIED and not incident.publication_id:
        return {"verdict": verdicts.verdict(incident)}
    return None
