"""How reports come onto the safety list. Only a person's judgement, or erasure, takes one off."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from core import clock, keys
from core.actors import SYSTEM, Actor
from core.errors import Conflict
from core.jobs import queue
from core.log import events
from core.models import Audited
from incidents.assessment import downgrades
from incidents.assessment.events import SAFETY_HANDED_OVER, SAFETY_LISTED
from incidents.choices import Flag, Severity
from incidents.engine.text.copies import copy_key
from incidents.models import Downgrade, Report, SafetyEntry
from incidents.reports import masking
from incidents.reports.locking import fresh_report

Source, Verdict = SafetyEntry.Source, SafetyEntry.Verdict
URGENCY_IF_REPORTER_SAYS_SO = 0.5


@dataclass(frozen=True)
class Reason:
    """Why a report may be urgent. `at` is a place in its masked texts: `[key, start, end]`."""

    source: str
    urgency: float
    flags: Sequence[str] = ()
    at: Sequence[Any] = field(default_factory=list)

    @property
    def detail(self) -> int:
        """The id of the reporter's later message that it lies in, or 0."""
        name, _, pk = str(self.at[0] if self.at else "").partition(".")
        return int(pk) if name == "message" else 0


def present(report: Report) -> SafetyEntry | None:
    return report.safety_entries.filter(ended_at=None).first()


def _holder(report: Report) -> int | None:
    return None if report.status == Report.Status.QUARANTINED else report.deployment_id


def _copy_key(report: Report) -> str:
    """A key that is equal only where the text, the conversation, later details and files are."""
    texts = masking.originals(report)
    if report.summary_source == Report.SummarySource.MODEL:
        texts["summary"] = ""
    said = [
        copy_key(text)
        for key, text in texts.items()
        if key.partition(".")[0] in ("text", "summary", "transcript", "wish", "message")
    ]
    roles = [turn["role"] for turn in report.transcript]
    files = sorted(report.attachments.values_list("sha256", flat=True))
    return keys.fingerprint("safety", repr([said, roles, files]))[:32]


def new_entry(report: Report, reason: Reason, **more: Any) -> SafetyEntry:
    holder = _holder(report)
    entry = SafetyEntry(
        report=report, source=reason.source, owed_by_id=holder, deployment_id=holder, **more
    )
    entry.copy_key = _copy_key(report)
    _show(entry, reason)
    return entry


def _show(entry: SafetyEntry, reason: Reason) -> None:
    entry.urgency = max(entry.urgency, reason.urgency)
    entry.flags, entry.danger_at = list(reason.flags), list(reason.at)


def store(actor: Actor, new: Sequence[SafetyEntry], ended: Sequence[SafetyEntry] = ()) -> None:
    """Put entries on the list, in the place of those that end. The caller holds the lock."""
    for entry in ended:
        entry.ended_at, entry.raises_severity = clock.now(), False
        entry.save(update_fields=["ended_at", "raises_severity"])
    end_downgrades(actor, ended)
    if new:
        SafetyEntry.objects.bulk_create(new)
        changed = [(entry, "end") for entry in ended]
        events.record(actor, SAFETY_LISTED, created=new, changed=changed, data={"count": len(new)})


def end_downgrades(actor: Actor, entries: Sequence[SafetyEntry]) -> None:
    """Log that a deployer's “no danger” no longer holds for these entries' reports."""
    ids = [entry.report_id for entry in entries]
    downgrades.end(actor, downgrades.standing(ids, [Downgrade.To.NO_DANGER]))


def list_again(actor: Actor, report: Report, entry: SafetyEntry) -> None:
    """Have a locked report wait for a new look, for the reason that it was listed for."""
    reason = Reason(entry.source, entry.urgency, entry.flags, entry.danger_at)
    store(actor, [new_entry(report, reason, last_detail=entry.last_detail)], [entry])


def take_readings(reasons: Mapping[int, Sequence[Reason]], old: Collection[int] = ()) -> None:
    """List what the built-in model found: by report id, a reason for each text that looks urgent.

    `old` are the ids of stored reports that an upgrade has read again. The caller holds the lock.
    """
    found = SafetyEntry.objects.filter(report__in=reasons, ended_at=None)
    entries = {entry.report_id: entry for entry in found}
    read = Report.objects.filter(pk__in=reasons)
    rated = set(read.filter(severity=Severity.CRITICAL).values_list("pk", flat=True))
    concerned = {pk for pk, own in reasons.items() if own} | rated | set(entries)
    new, ended = [], []
    for report in read.filter(pk__in=concerned).order_by("pk"):
        own = sorted(reasons[report.pk], key=lambda reason: -reason.urgency)
        last_detail = max((reason.detail for reason in own), default=0)
        if (entry := entries.get(report.pk)) is None:
            is_batch = report.pk in old
            urgency = URGENCY_IF_REPORTER_SAYS_SO * (report.pk in rated)
            reason = own[0] if own else Reason(Source.REPORTER, urgency)
            new.append(
                new_entry(
                    report, reason, urgency=urgency, last_detail=last_detail, is_batch=is_batch
                )
            )
        elif later := _grounds_to_return(entry, own, is_old=report.pk in old):
            ended.append(entry)
            new.append(new_entry(report, later, last_detail=last_detail, is_return=True))
        else:
            if last_detail > entry.last_detail and report.pk not in old:
                _tell_again(entry)
            entry.last_detail = max(entry.last_detail, last_detail)
            _refresh(entry, report, own)
    store(SYSTEM, new, ended)


@transaction.atomic
def take_rating(report_id: int) -> None:
    """List a report that the built-in model could not read, if its reporter rated it critical."""
    with suppress(Conflict):  # erased meanwhile
        if present(fresh_report(report_id)) is None:
            take_readings({report_id: []})


def _grounds_to_return(entry: SafetyEntry, own: list[Reason], *, is_old: bool) -> Reason | None:
    """A new detail that looks urgent by itself is graver than what a person found harmless."""
    if entry.verdict != Verdict.NO_DANGER or is_old:
        return None
    return next((reason for reason in own if reason.detail > entry.last_detail), None)


def _refresh(entry: SafetyEntry, report: Report, own: list[Reason]) -> None:
    """Follow a new reading: masking moves sentences, and a detail may be graver than the rest."""
    same = [reason for reason in own if list(reason.at[:1]) == entry.danger_at[:1]]
    # What a person found harmless before it came back is no reason any more.
    rivals = [reason for reason in own if reason.detail or not entry.is_return]
    if rivals and (rivals[0].urgency > entry.urgency or not entry.danger_at):
        _show(entry, rivals[0])
    elif same and entry.source != Source.LANGUAGE_MODEL:
        _show(entry, same[0])
    entry.copy_key = _copy_key(report)
    entry.save(update_fields=[*SafetyEntry.ERASED, "last_detail"])


@transaction.atomic
def add_by_language_model(
    report_id: int, *, urgency: float, flags: Sequence[str] = (), at: Sequence[Any] = ()
) -> None:
    """List a report, or rank a waiting one higher. What a person has judged stays as it is."""
    try:
        report = fresh_report(report_id)
    except Conflict:  # erased meanwhile
        return
    reason = Reason(Source.LANGUAGE_MODEL, urgency, [Flag(flag).value for flag in flags], at)
    if (entry := present(report)) is None:
        store(SYSTEM, [new_entry(report, reason)])
    elif entry.verdict == Verdict.WAITING and urgency > entry.urgency:
        SafetyEntry.objects.filter(pk=entry.pk).update(urgency=urgency)


def hand_over(actor: Actor, report_id: int) -> None:
    """Follow a locked report that was routed, quarantined or released.

    Whoever has it now gets a day of their own to look, and is not bound by another team's word.
    """
    report = Report.objects.select_related("deployment").get(pk=report_id)
    if (entry := present(report)) is None:
        return
    was, now = entry.deployment or entry.owed_by, report.deployment
    is_sibling = was and now and was.deployer_id == now.deployer_id
    is_kept = was == now or (is_sibling and entry.verdict == Verdict.DANGER)
    is_foreign = entry.by_deployer and not is_kept
    is_moved = entry.deployment_id != _holder(report)
    if is_foreign or (is_moved and entry.verdict == Verdict.WAITING):
        list_again(actor, report, entry)
    elif is_moved:
        entry.deployment_id = _holder(report)
        events.save(actor, SAFETY_HANDED_OVER, entry, "place", about=[report])
        if entry.verdict == Verdict.DANGER:
            _tell_again(entry)


def _tell_again(entry: SafetyEntry) -> None:
    SafetyEntry.objects.filter(pk=entry.pk).update(announced_at=None, is_batch=False)
    queue.enqueue("announce_listed")


def erase(report: Report) -> list[tuple[Audited, str]]:
    """Take an erased report off the list. Gives the change, for the caller's event."""
    report.safety_entries.update(**SafetyEntry.ERASED)
    if (entry := present(report)) is None:
        return []
    entry.ended_at = clock.now()
    entry.store("end")
    return [(entry, "end")]
