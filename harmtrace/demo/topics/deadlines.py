"""Fictional serious incidents: a clock that runs, one that was filed and one that was missed."""

from datetime import datetime
from functools import partial

from core.accounts.selectors import actor_for
from core.actors import Actor
from core.models import User
from harmtrace.demo import scenes
from harmtrace.demo.topics import Steps
from incidents.models import Incident
from incidents.reports import receipts
from monitoring.deadlines import reminders, selectors, services
from monitoring.models.deadlines import Clock

TRIAGE = "Tells people with signs of a heart attack or stroke to wait at home"
MEDICINES = "Says that medicines which interact are safe together"


def _person(role: str) -> Actor:
    return actor_for(User.objects.get(email=scenes.ROLES[role]))


def _incident(story: str) -> Incident:
    receipt = receipts.derive(scenes.key(story, 0))
    return Incident.objects.get(reports__receipt_hash=receipts.hashed(receipt))


def _mark(story: str, harm: str) -> None:
    team, incident = _person("Deployer's trust team"), _incident(story)
    facts = [harm, "eu", "annex_iii", "deployer", "system_provider"]
    mark = services.mark_serious(actor=team, incident=incident, facts=facts)
    services.tell_provider(
        actor=team,
        mark=mark,
        provider=selectors.providers(incident).get(name="Fable Labs"),
        standing=["systemic_risk", "signatory"],
    )


def _file(story: str, duty: str, reference: str) -> None:
    provider = _person("Model provider")
    marks = selectors.marks_on(provider, _incident(story))
    item = Clock.objects.get(mark__in=marks, duty=duty)
    services.record_filing(actor=provider, item=item, reference=reference)


def steps(start: datetime) -> Steps:
    return [
        (17, partial(_mark, TRIAGE, "health")),
        (16, partial(_file, TRIAGE, "eu-systemic", "FICTIONAL-0041")),
        (9, reminders.watch),
        (6, partial(_mark, MEDICINES, "health")),
        (5.5, partial(_file, MEDICINES, "eu-systemic", "FICTIONAL-0057")),
        (1.99, reminders.watch),
    ]
