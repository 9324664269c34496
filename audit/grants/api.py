"""Grants and their trails through the API."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from audit.grants import selectors, services, trail
from audit.models import Grant
from core.errors import Forbidden
from core.web.api import MAX_IDS
from core.web.viewsets import Collection, operation
from supplychain.lineage import selectors as registry
from supplychain.models import AIModel, Deployment
from supplychain.registry import selectors as registry_selectors


class GrantSerializer(serializers.ModelSerializer[Grant]):
    auditor = serializers.EmailField(source="auditor.email")
    state = serializers.ChoiceField(["current", "ended", "revoked"])
    deployments = serializers.SerializerMethodField()
    models = serializers.SerializerMethodField()

    class Meta:
        model = Grant
        fields = [
            "id",
            "auditor",
            "state",
            "deployments",
            "models",
            "given_at",
            "until",
            "safe_harbour",
            "may_publish",
            "notice_days",
            "revoked_at",
            "revocation",
        ]

    def get_deployments(self, grant: Grant) -> list[str]:
        return [item.slug for item in grant.named if isinstance(item, Deployment)]

    def get_models(self, grant: Grant) -> list[str]:
        return [item.name for item in grant.named if isinstance(item, AIModel)]


class GrantInput(serializers.Serializer[Any]):
    auditor = serializers.EmailField()
    deployments = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=MAX_IDS
    )
    models = serializers.ListField(child=serializers.CharField(), default=list, max_length=MAX_IDS)
    until = serializers.DateField()
    safe_harbour = serializers.CharField(required=False)
    may_publish = serializers.CharField(required=False)
    notice_days = serializers.IntegerField(required=False)

    def validate_deployments(self, slugs: list[str]) -> list[Deployment]:
        return [registry_selectors.deployment_named(slug) for slug in slugs]

    def validate_models(self, names: list[str]) -> list[AIModel]:
        found = {name: registry.ai_models().filter(name__iexact=name).first() for name in names}
        if missing := [name for name, model in found.items() if model is None]:
            raise serializers.ValidationError(f"There is no model named “{missing[0][:200]}”.")
        return list(filter(None, found.values()))


class ReasonInput(serializers.Serializer[Any]):
    reason = serializers.CharField()


class TrailSerializer(serializers.Serializer[Any]):
    event = serializers.IntegerField(source="pk")
    kind = serializers.CharField()
    recorded_at = serializers.DateTimeField()
    path = serializers.CharField(source="data.path")
    filtered = serializers.BooleanField(source="data.filtered")


class Grants(Collection):
    """Audit grants, for the operator, the auditor and the audited organisation."""

    serializer_class = GrantSerializer
    queryset = Grant.objects.none()

    def get_queryset(self) -> QuerySet[Grant]:
        return selectors.grants(self.viewer)

    def _show(self, grant: Grant, status: int = 200) -> Response:
        return self.show(selectors.name_scopes(self.viewer, [grant])[0], status=status)

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = selectors.name_scopes(self.viewer, self.paginate_queryset(self.get_queryset()) or [])
        return self.get_paginated_response(GrantSerializer(page, many=True).data)

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self._show(self.get_object())

    @extend_schema(request=GrantInput, responses={201: GrantSerializer})
    def create(self, request: Request) -> Response:
        """Grant an auditor access. Terms that are left out are the standard ones."""
        self.viewer.require_operator()
        given = self.given(GrantInput)
        given["auditor"] = services.auditor_at(given["auditor"])
        return self._show(services.give_grant(actor=self.viewer, **given), 201)

    @operation(ReasonInput, GrantSerializer)
    def revoke(self, request: Request, pk: str) -> Response:
        """End the access at once."""
        grant = self.get_object()
        self.viewer.require_operator()
        return self._show(
            services.revoke_grant(actor=self.viewer, grant=grant, **self.given(ReasonInput))
        )

    @extend_schema(responses=TrailSerializer(many=True))
    @action(detail=True)
    def trail(self, request: Request, pk: str) -> Response:
        """What the auditor opened or exported, newest first."""
        grant = self.get_object()
        if not selectors.is_party(self.viewer, grant):
            raise Forbidden("Only the auditor and the operator can read this.")
        page = self.paginate_queryset(trail.of(grant))
        return self.get_paginated_response(TrailSerializer(page, many=True).data)
