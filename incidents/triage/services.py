"""A trust team's decisions on an incident."""

from typing import Any

from django.db import transaction

from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.text import checked, column_limit
from incidents import states
from incidents.choices import Dismissal
from incidents.fields import MAX_NOTE
from incidents.fixes import verdicts
from incidents.fixes.events import INCIDENT_DISMISSED, INCIDENT_REOPENED, INCIDENT_TRIAGED
from incidents.models import Incident, Message, Note
from incidents.reports import counts
from incidents.reports.access import check_assignee
from incidents.reports.locking import for_triage
from incidents.states import State
from incidents.triage.events import INCIDENT_SEEN, NOTE_INTERNAL, NOTE_OUTREACH
from supplychain.standards.selectors import version_in_force


@transaction.atomic
def triage(*, actor: Actor, incident: Incident, **decisions: Any) -> Incident:
    """Set any of `title`, `severity`, `domain` and `assignee`. A new incident becomes triaged."""
    if unknown := set(decisions) - {"title", "severity", "domain", "assignee"}:
        raise TypeError(f"Not a triage decision: {unknown}")
    incident = for_triage(actor, incident)
    if "title" in decisions:
        title = checked(decisions["title"], "title", column_limit(Incident, "title"))
        decisions["title"] = " ".join(title.split())
    news = {name: value for name, value in decisions.items() if getattr(incident, name) != value}
    if "severity" in decisions and _changes_level(incident, decisions["severity"]):
        news["severity"] = decisions["severity"]
    if not news and incident.state != State.NEW and incident.answered_at:
        return incident
    if "severity" in news:
        counts.rate(incident.reports.all(), news["severity"])
    check_assignee(incident.deployment, news.get("assignee"), "assignee")
    for name, value in news.items():
        setattr(incident, name, value)
    aspects = ["triage"] if news else []
    if incident.state == State.NEW:
        incident.state = states.check(incident.state, State.TRIAGED)
        aspects.append("state")
    changed = [*((incident, aspect) for aspect in aspects), *counts.answer(incident)]
    if changed:
        incident.store(*aspects)
        spelt = {"title": True, "assignee": incident.assignee_id}  # no words go into the log
        data = {name: spelt.get(name, value) for name, value in news.items()}
        data["standard"] = version_in_force(incident.deployment)
        events.record(actor, INCIDENT_TRIAGED, changed=changed, data=data)
    counts.recount([incident])
    return incident


def _changes_level(incident: Incident, severity: int | None) -> bool:
    """Whether setting this severity counts as a decision.

    Giving the same severity again is a decision where later reports have outweighed it.
    """
    return incident.level != (severity or incident.gravity)


@transaction.atomic
def dismiss(*, actor: Actor, incident: Incident, reason: str, note: str = "") -> Incident:
    """Dismiss an incident. Reporters read the reason and the note, and may contest them."""
    incident = for_triage(actor, incident)
    if reason not in Dismissal.values:
        raise Refused("A dismissal needs a reason.", field="reason")
    note = checked(note, "note", MAX_NOTE)
    if reason == Dismissal.OTHER and not note:
        raise Refused("Say what the reason is.", field="note")
    incident.state = states.check(incident.state, State.DISMISSED)
    if failed := verdicts.against(incident).first():
        raise Conflict(
            f"Fix {failed.fix_id} failed, so incident {incident.pk} cannot be dismissed. "
            "Record another fix, or ask the operator to overrule the evidence."
        )
    incident.dismissal, incident.fix = reason, None
    incident.store("state")
    written = incident.notes.create(kind=Note.Kind.DISMISSAL, author=actor.user, text=note)
    events.record(
        actor,
        INCIDENT_DISMISSED,
        created=[written],
        changed=[(incident, "state"), *counts.answer(incident)],
        data={
            "reason": reason,
            "note": written.pk,
            "standard": version_in_force(incident.deployment),
        },
    )
    counts.recount([incident])
    return incident


@transaction.atomic
def reopen(*, actor: Actor, incident: Incident) -> Incident:
    incident = for_triage(actor, incident)
    if incident.state != State.DISMISSED:
        raise Conflict("Only a dismissed incident can be reopened.")
    incident.state, incident.dismissal = states.check(incident.state, State.TRIAGED), ""
    events.save(actor, INCIDENT_REOPENED, incident, "state")
    counts.recount([incident])
    return incident


@transaction.atomic
def add_note(*, actor: Actor, incident: Incident, text: str, kind: str = "internal") -> Note:
    """An internal note, or the operator's record of an attempt to reach the deployer."""
    incident = for_triage(actor, incident)
    if kind != Note.Kind.INTERNAL:
        actor.require_operator()
    text = checked(text, "text", MAX_NOTE, required=True)
    note = incident.notes.create(kind=kind, author=actor.user, text=text)
    events.record(
        actor,
        NOTE_INTERNAL if kind == Note.Kind.INTERNAL else NOTE_OUTREACH,
        created=[note],
        changed=counts.touch(incident),
        about=[incident],
        data={"note": note.pk},
    )
    return note


@transaction.atomic
def mark_seen(*, actor: Actor, incident: Incident) -> Incident:
    """Say that the team has read what arrived since it last looked."""
    incident = for_triage(actor, incident)
    unread = Message.objects.filter(report__incident=incident, is_unread=True)
    is_news = incident.attention not in ("", Incident.Attention.RECURRENCE)
    if not (
        unread.update(is_unread=False) or is_news or incident.reports.filter(review=None).exists()
    ):
        return incident
    counts.see(incident)
    events.record(actor, INCIDENT_SEEN, about=[incident])
    counts.recount([incident])
    return incident
