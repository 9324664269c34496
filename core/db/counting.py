"""Counts that stop early, so that a page costs the same however much lies behind it."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet


class Counted(int):
    """A count that may have stopped at a limit, in which case `is_more` is true."""

    is_more = False

    @property
    def text(self) -> str:
        return f"{self:,}+" if self.is_more else f"{self:,}"


def count(items: QuerySet[Any] | Sequence[Any], limit: int) -> Counted:
    return count_each([items], limit)[0] if isinstance(items, QuerySet) else Counted(len(items))


def count_each(querysets: Sequence[QuerySet[Any]], limit: int) -> list[Counted]:
    """Count each queryset up to `limit`, all in one query."""
    columns: list[str] = []
    values: list[Any] = []
    for items in querysets:
        try:
            sql, params = items.order_by().values("pk")[: limit + 1].query.sql_with_params()
        except EmptyResultSet:
            columns.append("0")
        else:
            columns.append(f"(SELECT COUNT(*) FROM ({sql}) AS limited)")
            values += params
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(columns)}", values)
        found = cursor.fetchone()
    counts = [Counted(min(number, limit)) for number in found]
    for counted, number in zip(counts, found, strict=True):
        counted.is_more = number > limit
    return counts
