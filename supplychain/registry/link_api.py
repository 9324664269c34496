"""The two kinds of link: a model's lineage, and a release's use of a model."""

from typing import Any

import django_filters as filters
from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.errors import Refused
from core.web.viewsets import operation
from supplychain.lineage import selectors, services
from supplychain.lineage.selectors import links
from supplychain.models import Link, ModelUse
from supplychain.registry import releases, serializers
from supplychain.registry import selectors as registry_selectors
from supplychain.registry.record_api import Registry

Reason = serializers.LinkReasonSerializer


class LinkFilter(filters.FilterSet):
    standing = filters.ChoiceFilter(choices=Link.Standing.choices)


class Links(Registry):
    @operation(Reason, serializers.LinkSerializer)
    def confirm(self, request: Request, pk: str) -> Response:
        """Confirm it, as either side or the operator. This lifts your own dispute."""
        link = services.confirm_link(
            actor=self.viewer, link=self.get_object(), **self.given(Reason)
        )
        return self.show(link, serializers.LinkSerializer)

    @operation(Reason, serializers.LinkSerializer)
    def dispute(self, request: Request, pk: str) -> Response:
        """Dispute it, as either side or the operator."""
        link = services.dispute_link(
            actor=self.viewer, link=self.get_object(), **self.given(Reason)
        )
        return self.show(link, serializers.LinkSerializer)

    @operation(Reason, {204: None})
    def remove(self, request: Request, pk: str) -> Response:
        """Remove a link of your own model or release that nobody else has confirmed."""
        services.remove_link(actor=self.viewer, link=self.get_object(), **self.given(Reason))
        return Response(status=204)


class LineageFilter(LinkFilter):
    model = filters.CharFilter("child__name", "iexact", label="The derived model's name")
    derives_from = filters.CharFilter("parent__name", "iexact", label="The parent's name")


class Lineages(Links):
    """Which model derives from which, and on whose word. Add one through `models`."""

    serializer_class, detail_serializer = (
        serializers.LineageSerializer,
        serializers.LineageDetailSerializer,
    )
    queryset, filterset_class = links("lineage"), LineageFilter


class UseFilter(LinkFilter):
    deployment = filters.CharFilter("release__deployment__slug", label="The deployment's slug")
    model = filters.CharFilter("ai_model__name", "iexact", label="The model's name")


class Uses(Links):
    """Which release runs which model, who serves it, and what was changed."""

    serializer_class, detail_serializer = serializers.UseSerializer, serializers.UseDetailSerializer
    queryset, filterset_class = links("use"), UseFilter

    @extend_schema(
        request=serializers.UseSerializer, responses={201: serializers.UseDetailSerializer}
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        """Say that a release runs a model, and how. It is safe to repeat."""
        given = self.given(serializers.UseSerializer)
        release, name = (
            registry_selectors.releases().filter(pk=given["release_id"]).first(),
            given["ai_model"],
        )
        if release is None:
            raise Refused("There is no release with that id.", field="release")
        releases.record_release(
            actor=self.viewer, deployment=release.deployment, version=release.version, models=[name]
        )
        use = links("use").get(release=release, ai_model=selectors.model_named(name))
        return self.show(self._describe(use), status=201)

    @extend_schema(request=serializers.SetupSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Correct how the model is run. What it said before stays in the notes."""
        return self.show(self._describe(self.get_object()))

    def _describe(self, use: ModelUse) -> ModelUse:
        names = serializers.SetupSerializer().get_fields()
        kept: dict[str, Any] = {name: getattr(use, name) for name in names}
        setup = (
            kept | {"host": use.host and use.host.name} | self.given(serializers.SetupSerializer)
        )
        return releases.describe_use(actor=self.viewer, use=use, **setup)
