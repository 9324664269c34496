"""What a topic's `extensions.py` tells erasure: what may quote a report, and what to wait for."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from core.models import Audited, User


@dataclass(frozen=True)
class Page:
    """Where a text is public, and who besides the operator answers for it."""

    url: str
    authors: Iterable[User] = ()


@dataclass(frozen=True, eq=False)
class Quoting:
    """Text that people write, and so may have copied from a report.

    Erasure blanks the copies, unless `page` says that the record's text is public: then it flags
    them. With `deployment`, the lookup from the model to a deployment, only that deployment's
    erasures reach the text, and a name of one word counts as a copy too.
    """

    model: type[Audited]
    fields: list[str]
    deployment: str = ""
    page: Callable[[Any], Page | None] = lambda item: None


@dataclass(frozen=True)
class HoldSource:
    """Audited records, each with an `incident` whose reports must not be erased for now."""

    records: Callable[[], QuerySet[Any]]
    ended_by: Collection[str]  # the kinds of event after which a waiting erasure may go ahead
