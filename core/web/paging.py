"""Paging the API's lists, so that a script which changes what it reads skips nothing."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import F, OrderBy, Q, QuerySet
from rest_framework import pagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

from core import keys
from core.errors import Refused

CURSOR = "cursor"


class Pagination(pagination.PageNumberPagination):
    """`page` counts from the start. `next` adds a cursor, which goes on from the last item sent."""

    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        self.request = request
        self.items = _Ordered(queryset) if _can_seek(queryset) else _Listed(queryset)
        size = self.get_page_size(request) or self.page_size
        if token := request.query_params.get(CURSOR):
            if not (cursor := keys.decrypt(self._purpose(), token)):
                raise Refused("This cursor is not from this list. Start again.", field=CURSOR)
            self.number, place = json.loads(cursor)
            self.count, found = self.items.count(), self.items.after(place, size + 1)
            has_more, found = len(found) > size, found[:size]
        else:
            found = super().paginate_queryset(self.items.all, request, view) or []  # type: ignore[arg-type]
            page: Any = self.page
            self.number, self.count, has_more = page.number, page.paginator.count, page.has_next()
            self.items.start = (self.number - 1) * size
        self.place = self.items.place_of(found) if has_more else None
        return found

    def _purpose(self) -> str:
        """Name the key that encrypts this list's cursors.

        A cursor holds values by which its list is sorted, so no other list may open it.
        """
        return f"cursor {self.request.path} {self.items.order}"  # type: ignore[union-attr]

    def _link(self, number: int) -> str:
        address = remove_query_param(self.request.build_absolute_uri(), CURSOR)  # type: ignore[union-attr]
        return replace_query_param(address, self.page_query_param, number)

    def get_next_link(self) -> str | None:
        if self.place is None:
            return None
        cursor = keys.encrypt(
            self._purpose(), json.dumps([self.number + 1, self.place], default=str)
        )
        return replace_query_param(self._link(self.number + 1), CURSOR, cursor)

    def get_previous_link(self) -> str | None:
        return self._link(self.number - 1) if self.number > 1 else None

    def get_paginated_response(self, data: Any) -> Response:
        links = {"next": self.get_next_link(), "previous": self.get_previous_link()}
        return Response({"count": self.count, **links, "results": data})

    def get_schema_operation_parameters(self, view: Any) -> list[Any]:
        cursor = {
            "name": CURSOR,
            "required": False,
            "in": "query",
            "description": "Where to go on from. `next` holds it.",
            "schema": {"type": "string"},
        }
        return [*super().get_schema_operation_parameters(view), cursor]


def _can_seek(items: Any) -> bool:
    if not isinstance(items, QuerySet):
        return False
    return not (items.query.is_sliced or items.query.combinator or items.query.values_select)


class _Ordered:
    """Pages a queryset. A cursor holds the sort values of the last row sent."""

    start = 0

    def __init__(self, rows: QuerySet[Any]) -> None:
        terms = [*(rows.query.order_by or rows.model._meta.ordering), "pk"]
        self.order = [_as_order(term) for term in terms]
        self.names = [f"place_{at}" for at in range(len(terms))]
        values = {name: term.expression for name, term in zip(self.names, self.order, strict=True)}
        self.all = rows.annotate(**values).order_by(*self.order)

    def count(self) -> int:
        return self.all.count()

    def place_of(self, found: Sequence[Any]) -> list[Any]:
        return [getattr(found[-1], name) for name in self.names]

    def after(self, place: list[Any], size: int) -> list[Any]:
        later, equal = Q(pk__in=[]), Q()
        for name, term, value in zip(self.names, self.order, place, strict=True):
            by_default = term.descending != connection.features.nulls_order_largest
            nulls_last = term.nulls_last or (by_default and not term.nulls_first)
            is_null = Q(**{f"{name}__isnull": True})
            if value is None:
                later |= Q(pk__in=[]) if nulls_last else equal & ~is_null
                equal &= is_null
            else:
                beyond = Q(**{f"{name}__{'lt' if term.descending else 'gt'}": value})
                later |= equal & (beyond | is_null if nulls_last else beyond)
                equal &= Q(**{name: value})
        return list(self.all.filter(later)[:size])


def _as_order(term: Any) -> OrderBy:
    if isinstance(term, str):
        return OrderBy(F(term.removeprefix("-")), descending=term.startswith("-"))
    return term if isinstance(term, OrderBy) else term.asc()


class _Listed:
    """Pages a list that is computed for each request. If it shrank, paging steps back as much."""

    start, order = 0, None

    def __init__(self, items: Sequence[Any]) -> None:
        self.all = items

    def count(self) -> int:
        return len(self.all)

    def place_of(self, found: Sequence[Any]) -> list[int]:
        return [self.start + len(found), self.count()]

    def after(self, place: list[int], size: int) -> list[Any]:
        seen, count = place
        self.start = max(0, seen - max(0, count - self.count()))
        return list(self.all[self.start : self.start + size])
