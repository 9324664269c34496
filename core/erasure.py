"""Where each app says, from its `tasks.py`, what erasure must blank and what it must wait for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from core.models import Audited


@dataclass(frozen=True)
class Quoting:
    model: type[Audited]
    fields: tuple[str, ...]
    deployment: str


quoting: list[Quoting] = []

holds: list[Callable[[], QuerySet[Any]]] = []
"""Each gives audited records, with an `incident` whose reports its app needs kept for now."""


def may_quote(model: type[Audited], *fields: str, deployment: str = "") -> None:
    """Declare text that people write, and so may have copied from a report. Erasure blanks quotes.

    With `deployment`, the lookup from the model to a deployment, single words of that deployment's
    reports go too. Without it only quoted phrases do, so that no one can damage the text from afar.
    """
    quoting.append(Quoting(model, fields, deployment))
