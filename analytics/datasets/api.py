"""Datasets in the API."""

import json
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.routers import SimpleRouter

from analytics.datasets import selectors, views
from analytics.models.datasets import Dataset
from core.web.pages import is_set
from core.web.viewsets import Collection


class DatasetSerializer(s.Serializer[Any]):
    number = s.IntegerField()
    frozen_at = s.DateTimeField()
    sha256 = s.CharField(help_text="Of datapackage.json, as the log records it.")
    descriptor = s.SerializerMethodField()

    def get_descriptor(self, dataset: Dataset) -> dict[str, Any]:
        return json.loads(dataset.descriptor)


class Datasets(Collection):
    """Frozen datasets. Anyone can read their descriptions."""

    serializer_class, queryset, lookup_field = DatasetSerializer, selectors.datasets(), "number"

    def get_permissions(self) -> Any:
        return super().get_permissions() if self.action == "package" else []

    @extend_schema(
        parameters=[OpenApiParameter("text", bool, description="Add the shared, masked texts")],
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    @action(["get"], True)
    def package(self, request: Request, number: str) -> HttpResponse:
        """The Data Package as a ZIP file, for approved researchers."""
        return views.zipped(self.viewer, int(number), is_set(request.query_params, "text"))


router = SimpleRouter()
router.register("datasets", Datasets, "datasets")
urlpatterns = router.urls
