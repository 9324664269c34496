"""The periods of a release: which models it ran, and from when to when.

They stand apart from the tables because mypy never finishes with a named tuple's methods there.
"""

from collections.abc import Collection
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple


class Period(NamedTuple):
    """A stretch of a release's life on the same models. None: without that bound."""

    since: datetime | None
    until: datetime | None
    model_ids: frozenset[int]
    recorded_at: datetime | None = None

    def overlaps(self, since: datetime | None, until: datetime) -> bool:
        has_begun = self.since is None or self.since <= until
        return has_begun and (self.until is None or since is None or since < self.until)


def periods_of(changes: list[dict[str, Any]], model_ids: Collection[int]) -> list[Period]:
    """Build a release's periods from its `model_changes` and its linked models."""
    if not changes:
        return [Period(None, None, frozenset(model_ids))]

    def moment(change: dict[str, Any], name: str) -> datetime | None:
        return datetime.fromisoformat(change[name]) if change.get(name) else None

    return [
        Period(
            moment(change, "since"),
            moment(following, "since"),
            frozenset(change["models"]).intersection(model_ids),
            moment(change, "recorded_at"),
        )
        for change, following in zip(changes, [*changes[1:], {}], strict=True)
    ]


def period_on(periods: list[Period], day: date) -> Period:
    """Find the period that is running at the end of a day."""
    moment = datetime.combine(day, time.max, UTC)
    return next(period for period in periods if period.overlaps(moment, moment))
