"""Where each app says, from its `tasks.py`, what may quote a report, and what erasure waits for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from core.models import Audited, User


@dataclass(frozen=True)
class Page:
    """Where a text is public, and who besides the operator answers for it."""

    url: str
    authors: Iterable[User] = ()


PageOf = Callable[[Any], Page | None]


@dataclass(frozen=True)
class Quoting:
    model: type[Audited]
    fields: tuple[str, ...]
    deployment: str
    page: PageOf


quoting: list[Quoting] = []

holds: list[Callable[[], QuerySet[Any]]] = []
"""Each gives audited records, with an `incident` whose reports its app needs kept for now."""


def may_quote(
    model: type[Audited], *fields: str, deployment: str = "", page: PageOf = lambda item: None
) -> None:
    """Declare text that people write, and so may have copied from a report.

    Erasure blanks the copies, unless `page` says that the record's text is public: then it flags
    them. With `deployment`, the lookup from the model to a deployment, only that deployment's
    erasures reach the text, and a name of one word counts as a copy too.
    """
    quoting.append(Quoting(model, fields, deployment, page))
