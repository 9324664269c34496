"""Counts that stop early, so that a page costs the same however much lies behind it."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet


class Counted(int):
    is_more = False

    @property
    def text(self) -> str:
        return f"{self:,}+" if self.is_more else f"{self:,}"


def count(items: QuerySet[Any] | Sequence[Any], most: int) -> Counted:
    return count_each([items], most)[0] if isinstance(items, QuerySet) else Counted(len(items))


def count_each(querysets: Sequence[QuerySet[Any]], most: int) -> list[Counted]:
    """In one query."""
    columns: list[str] = []
    values: list[Any] = []
    for items in querysets:
        try:
            sql, params = items.order_by().values("pk")[: most + 1].query.sql_with_params()
        except EmptyResultSet:
            columns.append("0")
        else:
            columns.append(f"(SELECT COUNT(*) FROM ({sql}) AS limited)")
            values += params
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(columns)}", values)
        found = cursor.fetchone()
    counts = [Counted(min(number, most)) for number in found]
    for counted, number in zip(counts, found, strict=True):
        counted.is_more = number > most
    return counts
