"""Which clocks should be running for a mark, by the rules as they stand."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from monitoring.deadlines.rules import Rule, Start
from monitoring.models.deadlines import Clock, SeriousMark


def wanted(mark: SeriousMark, rules: Iterable[Rule]) -> dict[str, Clock]:
    """An unsaved clock for each duty that is owed, with the earliest limit that applies."""
    filed = [item for item in mark.clocks.all() if item.filed_at]
    found = [
        _clock(mark, rule, start)
        for rule in rules
        if rule.applies(mark.facts) and (start := _start(mark, rule, filed))
    ]
    return {item.duty: item for item in sorted(found, key=leniency, reverse=True)}


def leniency(item: Clock) -> tuple[bool, datetime]:
    return bool(item.applies_from), item.due_at or item.starts_at


def differs(item: Clock, other: Clock | None) -> bool:
    terms = ("rule", "starts_at", "due_at", "applies_from")
    return other is None or any(getattr(item, name) != getattr(other, name) for name in terms)


def _start(mark: SeriousMark, rule: Rule, filed: Sequence[Clock]) -> datetime | None:
    """When a rule's clock starts for a mark, or None if nothing is owed under it now."""
    if rule.counted_from == Start.REPORT:
        # A late report does not put off the next one.
        moments = [
            min(
                item.filed_at,
                item.due_at if item.duty == rule.duty and item.due_at else item.filed_at,
            )
            for item in filed
            if item.filed_at and item.duty in (rule.duty, rule.follows)
        ]
        return None if mark.resolved_at else max(moments, default=None)
    if any(item.duty == rule.duty for item in filed):
        return None
    if rule.counted_from == Start.RESOLUTION:
        return mark.resolved_at
    return (rule.counted_from == Start.RISK and mark.risk_known_at) or mark.aware_at


def _clock(mark: SeriousMark, rule: Rule, start: datetime) -> Clock:
    first_day = rule.start_for(mark.facts)
    return Clock(
        mark=mark,
        rule=rule.key,
        duty=rule.duty,
        name=rule.name,
        recipient=rule.recipient,
        starts_at=start,
        due_at=start + timedelta(hours=rule.hours) if rule.hours else None,
        applies_from=first_day if start.date() < first_day else None,
    )
