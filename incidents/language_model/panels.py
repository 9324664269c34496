"""The language model's state in the operator's inbox, and its proposals beside incidents."""

from typing import Any

from django.conf import settings
from django.db.models import Q

from core.actors import Actor
from core.rights import Right
from core.web.panels import panel
from incidents.language_model import selectors
from incidents.models import Incident
from supplychain.models import Deployment

Context = dict[str, Any] | None
MAX_SHOWN = 10


@panel("inbox", "incidents/language_model/_inbox.html", order=5)
def inbox(viewer: Actor, record: None) -> Context:
    return {"status": selectors.status(viewer)} if viewer.is_operator and settings.LLM_URL else None


def _proposals(viewer: Actor, deployment: Deployment, which: Q) -> Context:
    if not viewer.may(Right.TRIAGE, deployment.deployer_id):
        return None
    found = list(selectors.open_proposals(viewer).filter(which)[:MAX_SHOWN])
    return {"proposals": found} if found else None


@panel("incident", "incidents/language_model/_proposals.html")
def on_incident(viewer: Actor, incident: Incident) -> Context:
    return _proposals(viewer, incident.deployment, Q(source=incident) | Q(target=incident))


@panel("deployment", "incidents/language_model/_proposals.html")
def on_deployment(viewer: Actor, deployment: Deployment) -> Context:
    return _proposals(viewer, deployment, Q(deployment=deployment))
