"""Publishing an incident, and the deployer's public answer."""

import re

from django.db import transaction

from core import clock
from core.actors import Actor, Right
from core.errors import Conflict, Forbidden, Refused
from core.log import events
from incidents.drafts import MAX_NOTE, checked
from incidents.engine.masking import LABEL, mask
from incidents.models import Incident, Publication
from incidents.services import tally
from incidents.services.locking import for_triage


def _public(incident: Incident, text: str, field: str, limit: int) -> str:
    """Text fit to publish: it may not repeat a detail that is masked in one of the reports."""
    text = checked(text, field, limit, required=True)
    for detail in _masked_details(text):
        # However it is spaced. A phone number's last digits survive a change of prefix.
        characters = re.findall(r"\w", detail)
        is_number = "".join(characters).isdecimal()
        pattern = r"\W*".join(characters[-7:] if is_number else characters)
        holding = incident.reports.filter(text__iregex=pattern)
        if holding.exclude(masked_text__iregex=pattern).exists():
            raise Refused(f"“{detail}” is a personal detail from a report.", field=field)
    return text


def _masked_details(text: str) -> list[str]:
    """The stretches of a text that masking would take out."""
    details, (first, *kept) = [], LABEL.split(mask(text))
    at = len(first)
    for part in kept:
        end = text.find(part, at + 1) if len(part) > 2 else text.rfind(part, at + 1)
        details.append(text[at:end])
        at = end + len(part)
    return [detail for detail in details if re.search(r"\w", detail)]


def _check_control(actor: Actor, publication: Publication | None) -> None:
    if publication and publication.by_operator and not actor.is_operator:
        raise Forbidden("The operator published this. You can answer it, but not change it.")


@transaction.atomic
def publish(*, actor: Actor, incident: Incident, title: str, summary: str) -> Incident:
    incident = for_triage(actor, incident)
    _check_control(actor, incident.publication)
    publication = incident.publication or Publication()
    publication.title = " ".join(_public(incident, title, "title", 200).split())
    publication.summary = _public(incident, summary, "summary", MAX_NOTE)
    publication.by_operator = actor.is_operator
    publication.save()
    incident.publication = publication
    incident.store("publication")
    changed = [(incident, "publication"), *tally.touch(incident)]
    events.record(actor, "incident.published", created=[publication], changed=changed)
    return incident


@transaction.atomic
def unpublish(*, actor: Actor, incident: Incident) -> Incident:
    incident = for_triage(actor, incident)
    if incident.publication is None:
        raise Conflict("This incident is not published.")
    _check_control(actor, incident.publication)
    incident.publication = None
    events.save(actor, "incident.unpublished", incident, "publication")
    return incident


@transaction.atomic
def answer_publicly(*, actor: Actor, incident: Incident, answer: str, answered_by: str) -> Incident:
    """Only the deployer's own members and keys can answer, which is what makes it verified."""
    incident = for_triage(actor, incident)
    if incident.deployment.deployer_id not in actor.organisations(Right.TRIAGE):
        raise Forbidden("Only the deployer can give the deployer's answer.")
    publication = incident.publication
    if publication is None:
        raise Conflict("Publish the incident before answering it in public.")
    publication.answer = _public(incident, answer, "answer", MAX_NOTE)
    publication.answered_by = checked(answered_by, "answered_by", 100, required=True)
    publication.answered_at = clock.now()
    events.save(actor, "publication.answered", publication, "answer", about=[incident])
    return incident
