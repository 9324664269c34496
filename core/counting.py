"""Counts that stop early, so that a page costs the same however much lies behind it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet


class Counted(int):
    is_more = False

    @property
    def text(self) -> str:
        return f"{self:,}+" if self.is_more else f"{self:,}"


def count(items: QuerySet[Any] | Sequence[Any], most: int) -> Counted:
    if isinstance(items, QuerySet):
        found = items.order_by().values("pk")[: most + 1].count()
    else:
        found = len(items)
    counted = Counted(min(found, most))
    counted.is_more = found > most
    return counted
