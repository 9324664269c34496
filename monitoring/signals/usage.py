"""A deployment's daily usage: taking it in, and making exposure of it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from unicodedata import normalize

import numpy as np
from django.db import transaction

from core import clock
from core.actors import Actor
from core.errors import Refused
from core.files.tables import Column, Row
from core.files.tables.shapes import quoted
from core.log import events
from core.rights import Right
from incidents.fields import EARLIEST
from monitoring.engine.logspace import Floats
from monitoring.models.signals import Usage
from monitoring.signals.events import USAGE_RECORDED
from supplychain.locking import lock
from supplychain.models import Deployment

MAX_DAYS, MAX_COUNT = 5_000, 10**12
MIN_COVER = 0.75
COLUMNS = (
    Column("day", ("date",), required=True, is_date=True),
    Column("count", ("usage", "requests", "sessions", "conversations", "users"), required=True),
)
# Thousands may be set apart in any way. A count is whole, so "1.234" is no fraction.
_WHOLE = re.compile(r"([0-9]+|[1-9][0-9]{0,2}([,.'’ ])[0-9]{3}(?:\2[0-9]{3})*)([.,]00?)?")
_EXPONENT = re.compile(r"[0-9]([.,][0-9]+)?[eE]\+?[0-9]{1,2}")  # as spreadsheets show large ones


def _check(day: date, count: int) -> None:
    if not EARLIEST <= day <= clock.today() + timedelta(days=1):
        raise Refused(f"The day {day} is in the future, or before 1990.", field="days")
    if not 0 <= count <= MAX_COUNT:
        raise Refused(f"The count for {day} must be from 0 to {MAX_COUNT:,}.", field="days")


@transaction.atomic
def record_usage(
    *, actor: Actor, deployment: Deployment, days: Sequence[tuple[date, int]]
) -> dict[str, int]:
    """Store all the days or none. A day that is sent again is revised, and the log shows that."""
    if not actor.may(Right.RELEASE, deployment.deployer_id):  # only a key has the intake right
        actor.require(Right.INTAKE, deployment.deployer_id)
    if not 0 < len(days) <= MAX_DAYS:
        raise Refused(f"Give from 1 to {MAX_DAYS:,} days.", field="days")
    counts: dict[date, int] = {}
    for day, count in days:
        _check(day, count)
        if counts.setdefault(day, count) != count:
            raise Refused(f"{day} has two different counts. Give one total a day.", field="days")
    lock(deployment.pk)
    stored = {row.day: row for row in deployment.usage.all()}
    new = Usage.objects.bulk_create(
        Usage(deployment=deployment, day=day, count=count)
        for day, count in counts.items()
        if day not in stored
    )
    revised = [row for day, row in stored.items() if counts.get(day, row.count) != row.count]
    for row in revised:
        row.count = counts[row.day]
    Usage.objects.bulk_update(revised, ["count"], batch_size=200)
    tally = {"added": len(new), "revised": len(revised)}
    if new or revised:
        changed = [(row, "content") for row in revised]
        data = {"deployment": deployment.pk, **tally}
        events.record(actor, USAGE_RECORDED, created=new, changed=changed, data=data)
    return tally | {"unchanged": len(counts) - len(new) - len(revised)}


def import_usage(
    *,
    actor: Actor,
    deployment: Deployment,
    rows: Iterable[Row],
    on_rejected: Callable[[int, str], None],
) -> str:
    """Record a table's good rows, and sum that up. A day with a blank count is not known."""
    days, rejected = [], 0
    for row in rows:
        try:
            days += [_day(row)] if row.problem or row.values["count"] else []
        except Refused as error:
            rejected += 1
            on_rejected(row.line, str(error))
    if not days:
        raise Refused("No row has both a day and a count.")
    tally = record_usage(actor=actor, deployment=deployment, days=days) | {"rejected": rejected}
    return ", ".join(f"{count} {name}" for name, count in tally.items())


def _day(row: Row) -> tuple[date, int]:
    day, text = row.dates["day"], row.values["count"]
    if row.problem or day is None:
        raise Refused(row.problem or "The day is missing.")
    count = _whole(normalize("NFKC", text)) if len(text) < 30 else None
    if count is None:
        raise Refused(f"The count {quoted(text)} is not a whole number of 0 or more.")
    _check(day, count)
    return day, count


def _whole(text: str) -> int | None:
    if grouped := _WHOLE.fullmatch(text):
        return int(re.sub(r"\D", "", grouped[1]))
    if _EXPONENT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        return int(number) if number == int(number) else None
    return None


def known(deployment: Deployment, days: Sequence[date]) -> dict[date, int]:
    return dict(deployment.usage.filter(day__range=(days[0], days[-1])).values_list("day", "count"))


def covers(usage: Mapping[date, int], days: Sequence[date]) -> bool:
    """Whether there is enough usage to test these days against it."""
    return bool(usage) and sum(day in usage for day in days) >= MIN_COVER * len(days)


def exposure(usage: Mapping[date, int], days: Sequence[date]) -> Floats:
    """Each day's usage. A gap, such as today, takes the nearest day's on the same weekday."""

    def nearest(day: date) -> date:
        return min(usage, key=lambda other: (other.weekday() != day.weekday(), abs(other - day)))

    return np.array([usage[day if day in usage else nearest(day)] for day in days], float)
