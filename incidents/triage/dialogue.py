"""Messages between reporters and the team, remedies, and contested dismissals."""

from collections.abc import Sequence

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from core import rates
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.models import Audited
from core.text import checked
from incidents import fields
from incidents.attachments import services as attachments
from incidents.attachments import uploads
from incidents.fields import MAX_NOTE
from incidents.models import Contest, Incident, Message, Note, Remedy, Report
from incidents.reports import counts, handovers, remasking
from incidents.reports.locking import for_triage, own_report, report_for_triage
from incidents.states import State
from incidents.triage.events import (
    DISMISSAL_CONTESTED,
    DOWNGRADE_CONTESTED,
    REMEDY_RECORDED,
    REPORT_ADDED_TO,
    REPORTERS_ANSWERED,
)


def _about(report: Report) -> list[Audited]:
    return [report, report.incident] if report.incident else [report]


def add_to_report(*, actor: Actor, text: str, files: Sequence[uploads.CleanFile] = ()) -> Message:
    """The reporter adds evidence, or writes to the team."""
    text = fields.clean("message", text, required=not files, label="text")
    rates.spend("message", str(actor.report_id), settings.RECEIPT_RATE)
    masks = remasking.prepare(actor, text)
    with attachments.stored(files) as attach, transaction.atomic():
        report = own_report(actor)
        uploads.check_count(
            handovers.passed_on(report, report.attachments.all()).count() + len(files)
        )
        message = Message(report=report, from_reporter=True, text=text, is_unread=True)
        remasking.save_words(report, message, masks)
        created = [message, *attach(report)]
        data = {"report": report.pk, "files": len(files)}
        events.record(actor, REPORT_ADDED_TO, created=created, about=_about(report), data=data)
        counts.recount(filter(None, [report.incident]))
    return message


def _write(
    actor: Actor,
    reports: Sequence[Report],
    incident: Incident | None,
    text: str,
    only: Report | None = None,
) -> int:
    text = checked(text, "text", MAX_NOTE, required=True)
    reachable = [report for report in reports if report.receipt_hash]
    if not reachable:
        raise Refused("No one here holds a receipt, so no one could read a reply.")
    messages = Message.objects.bulk_create(
        Message(report=report, from_reporter=False, text=text, masked_text=text)
        for report in reachable
    )
    events.record(
        actor,
        REPORTERS_ANSWERED,
        created=messages,
        changed=counts.answer(incident, only=only) if incident else [],
        about=[*reachable, *filter(None, [incident])],
        data={"count": len(messages)},
    )
    counts.recount(filter(None, [incident]))
    return len(messages)


@transaction.atomic
def reply(*, actor: Actor, report: Report, text: str) -> int:
    report = report_for_triage(actor, report)
    report.messages.update(is_unread=False)
    counts.look_at(Report.objects.filter(pk=report.pk))
    return _write(actor, [report], report.incident, text, only=report)


@transaction.atomic
def reply_to_all(*, actor: Actor, incident: Incident, text: str) -> int:
    """Write to all of an incident's reporters. Gives how many can read it."""
    incident = for_triage(actor, incident)
    return _write(actor, list(incident.reports.only("receipt_hash", "incident")), incident, text)


@transaction.atomic
def record_remedy(*, actor: Actor, report: Report, kind: str, description: str) -> Remedy:
    report = report_for_triage(actor, report)
    description = checked(description, "description", MAX_NOTE, required=True)
    remedy = Remedy(report=report, kind=kind, description=description)
    data = {"report": report.pk, "kind": kind}
    events.save(actor, REMEDY_RECORDED, remedy, about=_about(report), data=data)
    counts.look_at(Report.objects.filter(pk=report.pk))
    return remedy


def standing_dismissal(incident: Incident | None) -> Note | None:
    if incident is None or incident.state != State.DISMISSED:
        return None
    return incident.notes.filter(kind=Note.Kind.DISMISSAL).last()


def contest_decision(*, actor: Actor, reason: str, downgrade_id: int | None = None) -> Contest:
    """Contest a downgrade of one's own report, or without one, its dismissal."""
    reason = fields.clean("contest", reason, required=True, label="reason")
    masks = remasking.prepare(actor, reason)
    with transaction.atomic():
        report = own_report(actor)
        contest = _of_downgrade(report, downgrade_id) if downgrade_id else _of_dismissal(report)
        contest.reason = reason
        remasking.save_words(report, contest, masks)
        kind = DOWNGRADE_CONTESTED if downgrade_id else DISMISSAL_CONTESTED
        data = {"report": report.pk}
        events.record(actor, kind, created=[contest], about=_about(report), data=data)
    return contest


def _of_dismissal(report: Report) -> Contest:
    dismissal = standing_dismissal(report.incident)
    if dismissal is None:
        raise Conflict(_("Your report has not been dismissed."))
    if report.contests.filter(dismissal=dismissal).exists():
        raise Conflict(_("You have already contested this dismissal."))
    return Contest(report=report, dismissal=dismissal)


def _of_downgrade(report: Report, downgrade_id: int) -> Contest:
    downgrade = report.downgrades.filter(pk=downgrade_id, ended_at=None).first()
    if downgrade is None:
        raise Conflict(_("That decision does not apply to your report now."))
    if report.contests.filter(downgrade=downgrade).exists():
        raise Conflict(_("You have already contested this decision."))
    return Contest(report=report, downgrade=downgrade)
