"""The catalogues' API routes. Anyone reads them."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core.web.viewsets import Collection
from incidents.catalogue import selectors
from incidents.catalogue.filters import EntryFilter
from incidents.models.catalogue import CatalogueEntry
from incidents.reports import access


class CatalogueEntrySerializer(s.ModelSerializer[CatalogueEntry]):
    deployers: Any = s.SlugRelatedField(slug_field="slug", many=True, read_only=True)
    developers: Any = s.SlugRelatedField(slug_field="slug", many=True, read_only=True)

    class Meta:
        model = CatalogueEntry
        exclude = ("salt", "words", "vector", "encoder")


class Entries(Collection):
    """Entries of other catalogues, with their licence and credit. None is a report made here."""

    serializer_class, filterset_class = CatalogueEntrySerializer, EntryFilter
    permission_classes = ()

    def get_queryset(self) -> QuerySet[CatalogueEntry]:
        found = selectors.listed() if self.action == "list" else selectors.entries()
        return found.prefetch_related("deployers", "developers")

    def filter_queryset(self, queryset: QuerySet[Any]) -> Any:
        if self.action != "list":
            return queryset
        asked = EntryFilter(self.request.query_params, queryset)
        if not asked.is_valid():
            raise exceptions.ValidationError(asked.errors)
        return asked.results(self.request)

    @extend_schema(
        parameters=[OpenApiParameter("incident_id", int, OpenApiParameter.PATH)],
        responses=CatalogueEntrySerializer(many=True),
    )
    @action(
        ["get"],
        False,
        r"like/(?P<incident_id>\d{1,18})",
        filterset_class=None,
        pagination_class=None,
    )
    def like(self, request: Request, incident_id: str) -> Response:
        """The entries closest in meaning to an incident that you can see, or a published one."""
        incident = access.published_incident(int(incident_id)) or get_object_or_404(
            access.incidents(self.viewer), pk=incident_id
        )
        return self.show(selectors.like_incident(self.viewer, incident.current()), many=True)


router = SimpleRouter()
router.register("catalogue", Entries, "catalogue")
urlpatterns = router.urls
