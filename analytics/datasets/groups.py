"""The fixed tables of reporters by group."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from analytics.datasets.suppression import suppress
from analytics.models.datasets import GroupTable
from core import clock
from incidents.attributes import tables
from incidents.models import Report


def _start(quarter: int) -> datetime:
    return datetime(quarter // 4, quarter % 4 * 3 + 1, 1, tzinfo=UTC)


def _quarter(moment: datetime) -> int:
    return moment.year * 4 + (moment.month - 1) // 3


def all_closed() -> list[GroupTable]:
    """A table for each quarter that has ended: the stored one, or else a new one, unsaved."""
    stored = GroupTable.objects.in_bulk(field_name="quarter")
    first = Report.objects.order_by("received_at").values_list("received_at", flat=True).first()
    found = []
    for quarter in range(_quarter(first or clock.now()), _quarter(clock.now())):
        name = f"{quarter // 4}-Q{quarter % 4 + 1}"
        found.append(stored.get(name) or GroupTable(quarter=name, cells=list(_cells(quarter))))
    return found


def _cells(quarter: int) -> Iterator[list[Any]]:
    for tally in tables.count(_start(quarter), _start(quarter + 1)):
        for attribute, counts in tally.groups.items():
            shown = suppress(counts, tally.reporters)
            if any(shown.values()):
                for group, count in shown.items():
                    yield [tally.deployment_id, tally.harm, attribute, group, count]
