"""Correcting and withdrawing notes and remedies. The log keeps what was there before."""

from typing import Any

from django.db import transaction

from core.actors import Actor
from core.errors import Conflict, Forbidden
from core.log import events
from core.text import checked
from incidents.fields import MAX_NOTE
from incidents.models import Incident, Note, Remedy
from incidents.reports.former_words import keep_former
from incidents.reports.locking import for_triage, report_for_triage
from incidents.triage.events import (
    NOTE_CORRECTED,
    NOTE_WITHDRAWN,
    REMEDY_CORRECTED,
    REMEDY_WITHDRAWN,
)


def may_amend(actor: Actor, note: Note) -> bool:
    """Whether the actor may correct or withdraw a note.

    Among those who may triage. A dismissal, which can be contested, is reopened instead.
    """
    if note.kind == Note.Kind.INTERNAL:
        return note.author_id in (None, actor.user and actor.user.pk)
    return note.kind == Note.Kind.OUTREACH and actor.is_operator


def _fresh_note(actor: Actor, note: Note) -> tuple[Note, Incident]:
    incident = for_triage(actor, note.incident)
    if not may_amend(actor, note):
        raise Forbidden("Only its author can change a note.")
    if not (found := Note.objects.filter(pk=note.pk).first()):
        raise Conflict("This note has been withdrawn.")
    return found, incident


@transaction.atomic
def correct_note(*, actor: Actor, note: Note, text: str) -> Note:
    note, incident = _fresh_note(actor, note)
    if (text := checked(text, "text", MAX_NOTE, required=True)) != note.text:
        data = {"former": keep_former(actor, incident.deployment_id, note.text), "of": note.pk}
        note.text = text
        events.save(actor, NOTE_CORRECTED, note, "content", about=[incident], data=data)
    return note


@transaction.atomic
def withdraw_note(*, actor: Actor, note: Note) -> None:
    note, incident = _fresh_note(actor, note)
    data = {"former": keep_former(actor, incident.deployment_id, note.text), "of": note.pk}
    events.record(actor, NOTE_WITHDRAWN, deleted=[note], about=[incident], data=data)
    note.delete()


def _fresh_remedy(actor: Actor, remedy: Remedy) -> Remedy:
    report_for_triage(actor, remedy.report)
    if not (found := Remedy.objects.filter(pk=remedy.pk).first()):
        raise Conflict("This remedy has been withdrawn.")
    return found


def _as_it_was(actor: Actor, remedy: Remedy) -> dict[str, Any]:
    report = remedy.report
    former = keep_former(actor, report.deployment_id or 0, remedy.description, report)
    data = {"report": report.pk, "former": former, "was": {"kind": remedy.kind}}
    return {"about": [report, *filter(None, [report.incident])], "data": data}


@transaction.atomic
def correct_remedy(
    *, actor: Actor, remedy: Remedy, kind: str | None = None, description: str | None = None
) -> Remedy:
    remedy = _fresh_remedy(actor, remedy)
    if description is not None:
        description = checked(description, "description", MAX_NOTE, required=True)
    new = kind or remedy.kind, description or remedy.description
    if new != (remedy.kind, remedy.description):
        details = _as_it_was(actor, remedy)
        remedy.kind, remedy.description = new
        events.save(actor, REMEDY_CORRECTED, remedy, "content", **details)
    return remedy


@transaction.atomic
def withdraw_remedy(*, actor: Actor, remedy: Remedy) -> None:
    remedy = _fresh_remedy(actor, remedy)
    events.record(actor, REMEDY_WITHDRAWN, deleted=[remedy], **_as_it_was(actor, remedy))
    remedy.delete()
