"""The base of the API's collections."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.response import Response

from core.actors import Actor
from core.web.api import parsed, viewer_of


class Collection(viewsets.ReadOnlyModelViewSet[Any]):
    """Reads through `get_queryset`, which calls a selector. Writes call services."""

    lookup_value_regex = r"\d{1,18}"
    filterset_class: Any = None
    detail_serializer: Any = None  # for one record, where it says more than a list does

    @property
    def viewer(self) -> Actor:
        return viewer_of(self.request)

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return super().filter_queryset(queryset) if self.action == "list" else queryset

    def get_serializer_class(self) -> Any:
        is_detail = self.detail_serializer and self.action != "list"
        return self.detail_serializer if is_detail else self.serializer_class

    def given(self, serializer: Any) -> dict[str, Any]:
        return parsed(serializer, self.request)

    def show(self, item: Any, serializer: Any = None, status: int = 200, **more: Any) -> Response:
        serializer = serializer or self.get_serializer_class()
        return Response(
            serializer(item, context=self.get_serializer_context(), **more).data, status
        )


def operation(given: Any, returns: Any, method: Any = "post") -> Callable[[Any], Any]:
    """Declare an action on one record, with what it takes and gives."""

    def declare(view: Any) -> Any:
        path = view.__name__.replace("_", "-")
        routed = action([method], True, path, filterset_class=None, pagination_class=None)
        return extend_schema(request=given, responses=returns)(routed(view))

    return declare
