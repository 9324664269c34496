"""The API of standards of harm and of proposals. Anyone reads them, and anyone may propose."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core import rates
from core.web.api import parsed, viewer_of
from core.web.viewsets import Collection, operation
from supplychain.duties.api import PubliclyRead
from supplychain.duties.views import deployment_at
from supplychain.models.standards import Proposal, Standard
from supplychain.registry.selectors import deployment_named
from supplychain.standards import proposals, selectors, serializers, services


class Standards(PubliclyRead, ListAPIView[Standard]):
    """Every version of the deployment's standard of harm. The first listed is in force."""

    serializer_class, filter_backends = serializers.StandardSerializer, ()

    def get_queryset(self) -> QuerySet[Standard]:
        return deployment_at(self.kwargs["slug"]).standards.reverse()

    def post(self, request: Request, slug: str) -> Response:
        """State a new version."""
        given = parsed(serializers.StandardSerializer, request)
        made = services.state_standard(
            actor=viewer_of(request), deployment=deployment_at(slug), **given
        )
        return Response(serializers.StandardSerializer(made).data)


class ProposalFilter(filters.FilterSet):
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")


class Proposals(Collection):
    """Proposals to change a standard. Their words are empty until the operator publishes them."""

    serializer_class, filterset_class = serializers.ProposalSerializer, ProposalFilter
    queryset = Proposal.objects.none()

    def get_permissions(self) -> Any:
        is_open = self.action in ("list", "retrieve", "create", "withdraw")
        return [] if is_open else super().get_permissions()

    def get_queryset(self) -> QuerySet[Proposal]:
        return selectors.proposals(self.viewer)

    def call(self, service: Any, serializer: type[s.Serializer[Any]], **more: Any) -> Response:
        service(proposal=self.get_object(), **self.given(serializer), **more)
        return self.show(self.get_object())

    @extend_schema(
        request=serializers.NewProposalSerializer, responses={201: serializers.ProposedSerializer}
    )
    def create(self, request: Request) -> Response:
        """Propose a clause, or contest one. It needs no account, and records none."""
        given = self.given(serializers.NewProposalSerializer)
        given["deployment"] = deployment_named(given["deployment"])
        made, code = proposals.propose(client=rates.client_of(request), **given)
        return Response({"id": made.pk, "code": code}, status=201)

    @operation(serializers.ProposalCodeSerializer, serializers.ProposalSerializer)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Erase your words, with the code that you were given."""
        return self.call(proposals.withdraw, serializers.ProposalCodeSerializer)

    @operation(serializers.ProposalWordsSerializer, serializers.ProposalSerializer)
    def publish(self, request: Request, pk: str) -> Response:
        """Make it public, with personal details taken out. For the operator."""
        return self.call(proposals.publish, serializers.ProposalWordsSerializer, actor=self.viewer)

    @operation(serializers.ProposalRemovalSerializer, serializers.ProposalSerializer)
    def remove(self, request: Request, pk: str) -> Response:
        """Erase its words. For the operator."""
        return self.call(proposals.remove, serializers.ProposalRemovalSerializer, actor=self.viewer)

    @operation(serializers.ProposalAnswerSerializer, serializers.ProposalSerializer)
    def answer(self, request: Request, pk: str) -> Response:
        """Give the deployer's public answer. Accepting makes a new version."""
        return self.call(proposals.answer, serializers.ProposalAnswerSerializer, actor=self.viewer)

    @operation(serializers.ProposalRulingSerializer, serializers.ProposalSerializer)
    def rule(self, request: Request, pk: str) -> Response:
        """Rule on it. Upholding makes a new version. For the operator."""
        return self.call(proposals.rule, serializers.ProposalRulingSerializer, actor=self.viewer)


router = SimpleRouter()
router.register("proposals", Proposals, "proposals")
urlpatterns = [
    path("deployments/<slug:slug>/standards/", Standards.as_view(), name="standards"),
    *router.urls,
]
