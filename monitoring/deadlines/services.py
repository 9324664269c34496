"""Marking an incident as serious, telling its providers, and filing what is owed."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import transaction

from core import clock
from core.actors import SYSTEM, Actor
from core.errors import Conflict, Forbidden, Refused
from core.jobs import queue
from core.log import events
from core.log.kinds import EventKind
from core.models import Organisation
from core.rights import Right
from core.text import checked, column_limit
from incidents.fields import EARLIEST, MAX_NOTE
from incidents.models import Incident
from incidents.reports import counts
from monitoring.deadlines import counting, reminders, rules, selectors
from monitoring.deadlines import facts as known
from monitoring.deadlines.events import (
    CLOCK_FILED,
    CLOCK_FILING_CORRECTED,
    CLOCK_FILING_WITHDRAWN,
    SERIOUS_MARKED,
    SERIOUS_RESOLVED,
    SERIOUS_RESTATED,
    SERIOUS_TOLD,
    SERIOUS_UNRESOLVED,
    SERIOUS_WITHDRAWN,
)
from monitoring.deadlines.rules import Rule, Start
from monitoring.models.deadlines import Clock, FilingCorrection, SeriousMark
from supplychain.locking import lock

DRIFT = timedelta(minutes=1)  # forms ask for whole minutes, and clocks differ


def _moment(given: datetime, field: str, not_before: datetime | None = None) -> datetime:
    if given > clock.now() + DRIFT:
        raise Refused("This time is in the future. Give it in UTC.", field=field)
    if given.year < EARLIEST.year:
        raise Refused("This time is before 1990. Check the year.", field=field)
    if not_before and given < not_before - DRIFT:
        raise Refused("This time is before the party became aware.", field=field)
    return given.astimezone(UTC)


def _check(mark: SeriousMark) -> None:
    mark.facts = known.checked(mark.facts)
    if not known.by_group(mark.facts)["harm"]:
        raise Refused("Say what happened: at least one kind of harm.", field="facts")
    mark.aware_at = _moment(mark.aware_at, "aware_at")
    mark.risk_known_at = mark.risk_known_at and _moment(mark.risk_known_at, "risk_known_at")


def _standing(actor: Actor, mark: SeriousMark) -> SeriousMark:
    """The mark as it is now, under its deployment's lock, if the actor speaks for its party."""
    actor.require(Right.TRIAGE, mark.organisation_id)
    lock(mark.incident.deployment_id)
    mark = SeriousMark.objects.get(pk=mark.pk)
    if mark.withdrawn_at:
        raise Conflict("This mark was withdrawn. Mark the incident as serious again.")
    return mark


def _record(actor: Actor, kind: EventKind, mark: SeriousMark, **more: Any) -> None:
    data = {"mark": mark.pk, "organisation": mark.organisation_id, **more.pop("data", {})}
    events.record(actor, kind, about=[mark, mark.incident.current()], data=data, **more)
    queue.enqueue("watch_clocks", "now")


def _stop(item: Clock, reason: str) -> tuple[Clock, str]:
    item.stopped_at, item.stop_reason = clock.now(), reason
    item.store("stop")
    return item, "stop"


def _recount(
    mark: SeriousMark, which: Callable[[Rule], bool] | None = None, reason: str | None = None
) -> tuple[list[Clock], list[tuple[Any, str]]]:
    """Start and stop clocks to match the mark, under all rules or some. Gives both for the event.

    Where `reason` is text, a clock can be dropped or put off only if it is not empty.
    """
    chosen = [rule for rule in rules.current().values() if which is None or which(rule)]
    wanted, stopped = counting.wanted(mark, chosen), []
    running = mark.clocks.filter(filed_at=None, stopped_at=None)
    for item in running.filter(duty__in=[rule.duty for rule in chosen]) if which else running:
        heir = wanted.get(item.duty)
        if not counting.differs(item, heir):
            del wanted[item.duty]
            continue
        is_eased = heir is None or counting.leniency(heir) > counting.leniency(item)
        if is_eased and reason == "":
            raise Refused(f"This ends or puts off “{item}”. Say why.", field="reason")
        stopped.append(_stop(item, (reason or "") if is_eased else ""))
    return Clock.objects.bulk_create(wanted.values()), stopped


def _recount_after(
    mark: SeriousMark, item: Clock, reason: str | None = None
) -> tuple[list[Clock], list[tuple[Any, str]]]:
    """Count again the clocks that run from this one's filing."""
    if mark.withdrawn_at:
        return [], []
    return _recount(
        mark,
        lambda rule: rule.counted_from == Start.REPORT and item.duty in (rule.duty, rule.follows),
        reason,
    )


def _open(actor: Actor, mark: SeriousMark) -> SeriousMark:
    standing = selectors.marks_on(SYSTEM, mark.incident).filter(withdrawn_at=None)
    if standing.filter(organisation=mark.organisation).exists():
        raise Conflict(f"This is already marked as serious for {mark.organisation}.")
    _check(mark)
    mark.save()
    started, _ = _recount(mark)
    _record(
        actor,
        SERIOUS_TOLD if mark.was_told else SERIOUS_MARKED,
        mark,
        created=[mark, *started],
        changed=counts.touch(mark.incident),
        claimed_at=mark.aware_at,
        data={"facts": mark.facts},
    )
    reminders.announce(mark)
    return mark


@transaction.atomic
def mark_serious(
    *,
    actor: Actor,
    incident: Incident,
    facts: Iterable[str],
    aware_at: datetime | None = None,
    risk_known_at: datetime | None = None,
    organisation: Organisation | None = None,
    tell: Iterable[Organisation] = (),
) -> SeriousMark:
    """Mark an incident as serious, which starts legal clocks.

    For the deployer, unless a provider to which the incident was referred names itself.
    """
    lock(incident.deployment_id)
    incident = Incident.objects.get(pk=incident.pk).current()
    organisation = organisation or incident.deployment.deployer
    if organisation not in selectors.may_mark_for(actor, incident):
        raise Forbidden("Only its deployer, or a provider that it was referred to, can mark it.")
    mark = SeriousMark(
        incident=incident,
        organisation=organisation,
        facts=facts,
        aware_at=aware_at or clock.now(),
        risk_known_at=risk_known_at,
    )
    _open(actor, mark)
    for provider in tell:
        tell_provider(actor=actor, mark=mark, provider=provider)
    return mark


@transaction.atomic
def tell_provider(
    *,
    actor: Actor,
    mark: SeriousMark,
    provider: Organisation,
    standing: Iterable[str] = (),
) -> SeriousMark:
    """Give a provider a mark of its own. It is aware from now: only it can say otherwise."""
    mark = _standing(actor, mark)
    incident = mark.incident.current()
    actor.require(Right.TRIAGE, incident.deployment.deployer_id)
    if provider not in selectors.providers(incident):
        raise Refused(f"{provider} provides no model of this incident.", field="provider")
    shared = set(mark.facts) - known.GROUPS["standing"].keys()
    told = SeriousMark(
        incident=incident,
        organisation=provider,
        was_told=True,
        facts=shared | set(known.checked(standing, "standing")) | selectors.lasting_facts(provider),
        aware_at=clock.now(),
    )
    return _open(actor, told)


@transaction.atomic
def restate(*, actor: Actor, mark: SeriousMark, reason: str = "", **stated: Any) -> SeriousMark:
    """Correct `facts`, `aware_at` or `risk_known_at`, and count again by today's rules."""
    mark = _standing(actor, mark)
    for name in SeriousMark.aspects["facts"]:
        setattr(mark, name, stated.get(name, getattr(mark, name)))
    _check(mark)
    mark.store("facts")
    started, stopped = _recount(mark, reason=checked(reason, "reason", MAX_NOTE))
    _record(
        actor,
        SERIOUS_RESTATED,
        mark,
        created=started,
        changed=[(mark, "facts"), *stopped],
        data={"facts": mark.facts, "aware_at": mark.aware_at, "stopped": len(stopped)},
    )
    return mark


@transaction.atomic
def resolve(
    *, actor: Actor, mark: SeriousMark, resolved_at: datetime | None, reason: str = ""
) -> SeriousMark:
    """Record when corrective measures were adopted, or with None, that they did not hold."""
    mark = _standing(actor, mark)
    is_correction = mark.resolved_at is not None
    mark.resolved_at = resolved_at and _moment(resolved_at, "resolved_at", mark.aware_at)
    mark.store("resolution")
    started, stopped = _recount(
        mark,
        lambda rule: rule.counted_from in (Start.REPORT, Start.RESOLUTION),
        checked(reason, "reason", MAX_NOTE) if is_correction or not resolved_at else None,
    )
    kind = SERIOUS_RESOLVED if resolved_at else SERIOUS_UNRESOLVED
    changed = [(mark, "resolution"), *stopped]
    _record(actor, kind, mark, created=started, changed=changed, claimed_at=mark.resolved_at)
    return mark


@transaction.atomic
def withdraw(*, actor: Actor, mark: SeriousMark, reason: str) -> SeriousMark:
    """Stops this party's clocks, and no other's. The mark and any miss stay on show."""
    mark = _standing(actor, mark)
    reason = checked(reason, "reason", MAX_NOTE, required=True)
    mark.withdrawn_at, mark.withdrawal_reason = clock.now(), reason
    mark.store("withdrawal")
    stopped = [_stop(item, reason) for item in mark.clocks.all() if item.is_open]
    _record(actor, SERIOUS_WITHDRAWN, mark, changed=[(mark, "withdrawal"), *stopped])
    return mark


@transaction.atomic
def record_filing(
    *, actor: Actor, item: Clock, filed_at: datetime | None = None, reference: str = ""
) -> Clock:
    mark = _standing(actor, item.mark)
    item = Clock.objects.get(pk=item.pk)
    if not item.is_open:
        raise Conflict("This clock has been filed or stopped already.")
    item.filed_at = _moment(filed_at or clock.now(), "filed_at", mark.aware_at)
    item.filing_recorded_at = clock.now()
    item.reference = checked(reference, "reference", column_limit(Clock, "reference"))
    item.store("filing")
    started, stopped = _recount_after(mark, item)
    _record(
        actor,
        CLOCK_FILED,
        mark,
        created=started,
        changed=[(item, "filing"), *stopped],
        claimed_at=item.filed_at,
        data={"clock": item.pk, "late": item.state == Clock.State.FILED_LATE},
    )
    return item


def _superseded(actor: Actor, item: Clock, reason: str, is_withdrawal: bool) -> FilingCorrection:
    """An unsaved copy of the filing as it is now, under its deployment's lock."""
    actor.require(Right.TRIAGE, item.mark.organisation_id)
    lock(item.mark.incident.deployment_id)
    item = Clock.objects.get(pk=item.pk)
    if not item.filed_at:
        raise Conflict("No filing is recorded under this clock.")
    return FilingCorrection(
        clock=item,
        **{name: getattr(item, name) for name in Clock.aspects["filing"]},
        is_withdrawal=is_withdrawal,
        reason=checked(reason, "reason", MAX_NOTE, required=True),
        made_at=clock.now(),
    )


def _log_correction(
    actor: Actor, kind: EventKind, old: FilingCorrection, stopped: list[tuple[Any, str]]
) -> Clock:
    item = old.clock
    old.save()
    item.store("filing")
    is_moved = item.filed_at != old.filed_at
    started, replaced = _recount_after(item.mark, item, old.reason) if is_moved else ([], [])
    _record(
        actor,
        kind,
        item.mark,
        created=[old, *started],
        changed=[(item, "filing"), *stopped, *replaced],
        claimed_at=item.filed_at,
        data={
            "clock": item.pk,
            "filed_at": item.filed_at,
            "late": item.state == Clock.State.FILED_LATE,
            "was_filed_at": old.filed_at,
            "was_late": item.is_past(old.filed_at),
        },
    )
    return Clock.objects.get(pk=item.pk)


@transaction.atomic
def correct_filing(
    *,
    actor: Actor,
    item: Clock,
    reason: str,
    filed_at: datetime | None = None,
    reference: str | None = None,
) -> Clock:
    """Change a filing's time or reference. What it said before stays on show."""
    old = _superseded(actor, item, reason, is_withdrawal=False)
    item = old.clock
    if filed_at and filed_at != old.filed_at:
        item.filed_at = _moment(filed_at, "filed_at", item.mark.aware_at)
        if item.filed_at > old.filing_recorded_at:  # the first record cannot vouch for a later time
            item.filing_recorded_at = clock.now()
    if reference is not None:
        item.reference = checked(reference, "reference", column_limit(Clock, "reference"))
    if (item.filed_at, item.reference) == (old.filed_at, old.reference):
        return item
    return _log_correction(actor, CLOCK_FILING_CORRECTED, old, [])


@transaction.atomic
def withdraw_filing(*, actor: Actor, item: Clock, reason: str) -> Clock:
    """Say that nothing was filed after all. The clock runs again, to the deadline that it had."""
    old = _superseded(actor, item, reason, is_withdrawal=True)
    item, mark = old.clock, old.clock.mark
    later = mark.clocks.filter(duty=item.duty, pk__gt=item.pk)
    if later.exclude(filed_at=None).exists():
        raise Conflict("A later report of this series is recorded. Withdraw that filing first.")
    stopped = [_stop(following, old.reason) for following in later if following.is_open]
    item.filed_at, item.filing_recorded_at, item.reference = None, None, ""
    if mark.withdrawn_at:  # as if it had been open then
        item.stopped_at, item.stop_reason = mark.withdrawn_at, mark.withdrawal_reason
        item.store("stop")
        stopped.append((item, "stop"))
    return _log_correction(actor, CLOCK_FILING_WITHDRAWN, old, stopped)
