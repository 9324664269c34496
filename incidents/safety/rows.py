"""Entries as the list and a report's page show them."""

from collections.abc import Sequence
from dataclasses import dataclass

from core import clock
from core.actors import Actor
from incidents.models import SafetyEntry
from incidents.safety import excerpts, selectors
from incidents.safety.forms import Judge


@dataclass(frozen=True)
class Row:
    entry: SafetyEntry
    excerpts: list[excerpts.Excerpt]
    copies: int
    form: Judge | None  # if the viewer may judge it

    @property
    def is_overdue(self) -> bool:
        due_at = self.entry.listed_at + selectors.FIRST_LOOK_WITHIN
        return self.entry.looked_at is None and clock.now() > due_at


def rows(viewer: Actor, ids: Sequence[int]) -> list[Row]:
    """In the given order, leaving out any that the viewer may not see."""
    found = selectors.for_rows(selectors.entries(viewer)).in_bulk(ids)
    entries = [found[pk] for pk in ids if pk in found]
    return [
        Row(
            entry,
            words,
            vars(entry)["alike"] - 1,
            Judge(viewer, entry) if selectors.may_judge(viewer, entry) else None,
        )
        for entry, words in zip(entries, excerpts.of(viewer, entries), strict=True)
    ]
