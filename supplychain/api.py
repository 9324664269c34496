"""The registry's API routes. Anyone reads them; writing needs the `release` right."""

from typing import Any

import django_filters as filters
from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core.accounts.services import ensure_organisation
from core.web.viewsets import Collection
from supplychain import selectors, services
from supplychain.models import AIModel, Deployment, Lineage, Release


class Registry(Collection):
    def get_permissions(self) -> Any:
        return [] if self.action in ("list", "retrieve") else super().get_permissions()


class DeploymentSerializer(s.Serializer[Any]):
    slug = s.CharField()
    name = s.CharField(required=False)
    description = s.CharField(required=False, allow_blank=True, max_length=300)
    deployer = s.CharField(help_text="The organisation's name.")


class DeploymentFilter(filters.FilterSet):
    q = filters.CharFilter(label="Part of its name, or of its deployer's", method="matching")

    def matching(self, found: QuerySet[Deployment], name: str, value: str) -> QuerySet[Deployment]:
        return selectors.deployments_matching(value)


class Deployments(Registry):
    """Products that people meet. Anyone can read these."""

    serializer_class, filterset_class = DeploymentSerializer, DeploymentFilter
    queryset = selectors.deployments()
    lookup_field, lookup_value_regex = "slug", r"[\w-]+"

    @extend_schema(responses={201: DeploymentSerializer})
    @transaction.atomic
    def create(self, request: Request) -> Response:
        """Add a deployment of your organisation."""
        given = self.given(DeploymentSerializer)
        given["deployer"] = ensure_organisation(actor=self.viewer, name=given["deployer"])
        return self.show(services.add_deployment(actor=self.viewer, **given), status=201)


class ParentSerializer(s.Serializer[Any]):
    name = s.CharField(source="parent.name")
    relation = s.ChoiceField(Lineage.Relation.choices)


class AIModelSerializer(s.Serializer[Any]):
    id = s.IntegerField(read_only=True)
    name = s.CharField(help_text="provider/name")
    provider = s.CharField(read_only=True)
    parents = ParentSerializer(source="parent_links", many=True, required=False)


class AIModels(Registry):
    """AI models and their lineage. Anyone can read these."""

    serializer_class = AIModelSerializer
    queryset = selectors.ai_models().prefetch_related("parent_links__parent")

    @extend_schema(responses={201: AIModelSerializer})
    def create(self, request: Request) -> Response:
        """Record a model of your organisation, and the models that it derives from."""
        given = self.given(AIModelSerializer)
        parents = [(p["parent"]["name"], p["relation"]) for p in given.get("parent_links", [])]
        model: AIModel = services.add_model(actor=self.viewer, name=given["name"], parents=parents)
        return self.show(model, status=201)


class ReleaseSerializer(s.ModelSerializer[Release]):
    deployment = s.CharField(source="deployment.slug")
    models: Any = s.StringRelatedField(source="ai_models", many=True)

    class Meta:
        model = Release
        fields = ("id", "deployment", "version", "starts_on", "ends_on", "recorded_at", "models")


class ReleaseFilter(filters.FilterSet):
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")
    version = filters.CharFilter()


class Releases(Registry):
    """Routed by `incidents`, which adds the writes: a release lands fixes."""

    serializer_class, filterset_class = ReleaseSerializer, ReleaseFilter
    queryset = selectors.releases()


router = SimpleRouter()
router.register("deployments", Deployments, "deployments")
router.register("models", AIModels, "models")
urlpatterns = router.urls
