"""Publishing an incident, and the deployer's public answer."""

from collections import Counter

from django.db import transaction

from core import clock
from core.actors import Actor
from core.errors import Conflict, Forbidden, Refused
from core.log import events
from core.rights import Right
from core.text import checked, column_limit
from incidents.engine.text.masking import LABEL, mask_public
from incidents.fields import MAX_NOTE
from incidents.models import Incident, Publication
from incidents.publishing.events import (
    INCIDENT_PUBLISHED,
    INCIDENT_UNPUBLISHED,
    PUBLICATION_ANSWERED,
)
from incidents.reports import counts
from incidents.reports.locking import for_triage

HINT = (
    "Leave it out. If it is a helpline's or your organisation's, say so just before it, as in "
    "“call our support line on …”, and give a number's country code."
)


def _public(incident: Incident, text: str, field: str, limit: int, *, allowed: str = "") -> str:
    """Text fit to publish: any contact in it is a helpline's or an organisation's.

    Comparing it with the reports would allow more, but a refusal would then confirm a guess at what
    a reporter has masked.
    """
    text = checked(text, field, limit, required=True)
    masked = mask_public(text, keep=[incident.deployment.name, incident.deployment.deployer.name])
    found = Counter(LABEL.findall(masked)) - Counter(LABEL.findall(text))
    if labels := [label for label in found if label != allowed]:
        raise Refused(f"This seems to hold a personal detail: {labels[0]}. {HINT}", field=field)
    return text


def _check_control(actor: Actor, publication: Publication | None) -> None:
    if publication and publication.by_operator and not actor.is_operator:
        raise Forbidden("The operator published this. You can answer it, but not change it.")


@transaction.atomic
def publish(*, actor: Actor, incident: Incident, title: str, summary: str) -> Incident:
    incident = for_triage(actor, incident)
    _check_control(actor, incident.publication)
    publication = incident.publication or Publication()
    title = _public(incident, title, "title", column_limit(Publication, "title"))
    publication.title = " ".join(title.split())
    publication.summary = _public(incident, summary, "summary", MAX_NOTE)
    publication.by_operator = actor.is_operator
    publication.save()
    incident.publication = publication
    incident.store("publication")
    changed = [(incident, "publication"), *counts.touch(incident)]
    events.record(actor, INCIDENT_PUBLISHED, created=[publication], changed=changed)
    return incident


@transaction.atomic
def unpublish(*, actor: Actor, incident: Incident) -> Incident:
    incident = for_triage(actor, incident)
    if incident.publication is None:
        raise Conflict("This incident is not published.")
    _check_control(actor, incident.publication)
    incident.publication = None
    events.save(actor, INCIDENT_UNPUBLISHED, incident, "publication")
    return incident


@transaction.atomic
def answer_publicly(*, actor: Actor, incident: Incident, answer: str, answered_by: str) -> Incident:
    """Put the deployer's answer on an incident's public page.

    Only the deployer's own members and keys can answer, which is what makes it verified.
    """
    incident = for_triage(actor, incident)
    if incident.deployment.deployer_id not in actor.organisations(Right.TRIAGE):
        raise Forbidden("Only the deployer can give the deployer's answer.")
    publication = incident.publication
    if publication is None:
        raise Conflict("Publish the incident before answering it in public.")
    publication.answer = _public(incident, answer, "answer", MAX_NOTE)
    limit = column_limit(Publication, "answered_by")
    publication.answered_by = _public(incident, answered_by, "answered_by", limit, allowed="[name]")
    publication.answered_at = clock.now()
    events.save(actor, PUBLICATION_ANSWERED, publication, "answer", about=[incident])
    return incident
