"""Deployments, AI models and releases."""

from typing import Any

import django_filters as filters
from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.services import ensure_organisation
from core.rights import Right
from core.web.viewsets import Collection, operation
from supplychain.imports.ai_models import import_models
from supplychain.lineage import ai_models, selectors
from supplychain.models import AIModel, Deployment, Release
from supplychain.registry import corrections, deployments, serializers
from supplychain.registry import selectors as registry_selectors


class Registry(Collection):
    def get_permissions(self) -> Any:
        return [] if self.action in ("list", "retrieve") else super().get_permissions()


class DeploymentFilter(filters.FilterSet):
    q = filters.CharFilter(label="Part of its name, or of its deployer's", method="matching")
    deployer = filters.CharFilter("deployer__slug", label="The deployer's slug")
    sector = filters.CharFilter()

    def matching(self, found: QuerySet[Deployment], name: str, value: str) -> QuerySet[Deployment]:
        return found & registry_selectors.deployments_matching(value)


class Deployments(Registry):
    """Products that people meet. Anyone can read these."""

    serializer_class, filterset_class = serializers.DeploymentSerializer, DeploymentFilter
    queryset = registry_selectors.deployments()
    lookup_field, lookup_value_regex = "slug", r"[\w-]+"

    @extend_schema(responses={201: serializers.DeploymentSerializer})
    @transaction.atomic
    def create(self, request: Request) -> Response:
        """Add a deployment of your organisation."""
        given = self.given(serializers.DeploymentSerializer)
        given["deployer"] = ensure_organisation(actor=self.viewer, name=given["deployer"])
        return self.show(deployments.add_deployment(actor=self.viewer, **given), status=201)

    @extend_schema(request=serializers.DeploymentProfileSerializer)
    def partial_update(self, request: Request, slug: str) -> Response:
        """Change its name, description, sector or stage."""
        found, given = self.get_object(), self.given(serializers.DeploymentProfileSerializer)
        return self.show(
            deployments.describe_deployment(actor=self.viewer, deployment=found, **given)
        )


class AIModelFilter(filters.FilterSet):
    name = filters.CharFilter(label="provider/name, now or before a correction", method="named")
    q = filters.CharFilter("name__folded", "contains", label="Part of its name")
    provider = filters.CharFilter("provider__slug", label="The provider's slug")

    def named(self, found: QuerySet[AIModel], name: str, value: str) -> QuerySet[AIModel]:
        model = selectors.model_named(value)
        return found.filter(pk=model.pk) if model else found.none()


class AIModels(Registry):
    """AI models and their parents. Anyone can read these."""

    serializer_class, filterset_class = serializers.AIModelSerializer, AIModelFilter
    queryset = selectors.ai_models().prefetch_related(
        "parent_links__parent", "amendments__organisation"
    )

    def get_queryset(self) -> QuerySet[AIModel]:
        found = super().get_queryset()
        return found.filter(withdrawn_at=None) if self.action == "list" else found

    @extend_schema(request=serializers.ModelNameSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Correct its name. The old one stays in `amendments`, and still leads to it."""
        found, given = self.get_object(), self.given(serializers.ModelNameSerializer)
        return self.show(corrections.rename_model(actor=self.viewer, model=found, **given))

    @operation(serializers.WithdrawalSerializer, serializers.AIModelSerializer)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraw a model that was recorded by mistake, and that nothing rests on."""
        found, given = self.get_object(), self.given(serializers.WithdrawalSerializer)
        return self.show(corrections.withdraw_model(actor=self.viewer, model=found, **given))

    @extend_schema(responses={201: serializers.AIModelSerializer})
    def create(self, request: Request) -> Response:
        """Record a model of your organisation, and the models that it derives from."""
        given = self.given(serializers.AIModelSerializer)
        parents = [(p["parent"]["name"], p["relation"]) for p in given.get("parent_links", [])]
        model: AIModel = ai_models.add_model(actor=self.viewer, name=given["name"], parents=parents)
        return self.show(model, status=201)

    @extend_schema(
        request=serializers.ModelFileSerializer, responses=serializers.ModelImportSerializer
    )
    @action(["post"], False, "import", "import", parser_classes=[MultiPartParser])
    def import_file(self, request: Request) -> Response:
        """Take in a BOM or a model card, sent as multipart/form-data."""
        viewer = self.viewer
        own = (
            registry_selectors.organisations()
            .filter(pk__in=viewer.organisations(Right.RELEASE))
            .first()
        )
        viewer.require(Right.RELEASE, own.pk if own else None)
        given = self.given(serializers.ModelFileSerializer)
        outcome = import_models(actor=viewer, organisation=own, **given)
        return self.show(outcome, serializers.ModelImportSerializer)


class ReleaseFilter(filters.FilterSet):
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")
    version = filters.CharFilter()


class Releases(Registry):
    """Routed by `incidents`, which adds the writes: a release lands fixes."""

    serializer_class, filterset_class = serializers.ReleaseSerializer, ReleaseFilter
    queryset = registry_selectors.releases(with_withdrawn=True).prefetch_related(
        "amendments__organisation"
    )

    def get_queryset(self) -> QuerySet[Release]:
        found = super().get_queryset()
        return found.filter(withdrawn_at=None) if self.action == "list" else found
