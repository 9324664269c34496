"""The API of tiers, disclosures, the make-up of users, and what is owed."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.organisations.selectors import organisations
from core.rights import Right
from core.web.api import parsed, viewer_of
from supplychain.duties import disclosures, owed, questions, selectors, services
from supplychain.duties import serializers as s
from supplychain.duties.views import base_rates_at, deployment_at, subject_at


class PubliclyRead(APIView):
    def get_permissions(self) -> Any:
        return [] if self.request.method in SAFE_METHODS else super().get_permissions()


class RiskTier(PubliclyRead):
    @extend_schema(responses=s.TierSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The deployment's risk tier, why it has it, and what that asks."""
        return Response(s.TierSerializer(selectors.standing(deployment_at(slug))).data)

    @extend_schema(request=s.RiskAnswersSerializer, responses=s.TierSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Answer the four questions."""
        given = parsed(s.RiskAnswersSerializer, request)
        services.assess(actor=viewer_of(request), deployment=deployment_at(slug), **given)
        return self.get(request, slug)


class TierRuling(APIView):
    @extend_schema(request=s.TierRulingSerializer, responses=s.TierSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Overrule the tier, with a public reason. For the operator."""
        deployment, given = deployment_at(slug), parsed(s.TierRulingSerializer, request)
        services.overrule(actor=viewer_of(request), deployment=deployment, **given)
        return Response(s.TierSerializer(selectors.standing(deployment)).data)


class Disclosures(PubliclyRead):
    @extend_schema(responses=s.DisclosureSerializer)
    def get(self, request: Request, kind: str, slug: str) -> Response:
        """Every field, with its text if you are in its audience."""
        found = disclosures.current(viewer_of(request), subject_at(kind, slug))
        return Response(s.DisclosureSerializer(found).data)

    @extend_schema(request=s.NewDisclosureSerializer, responses=s.DisclosureSerializer)
    def patch(self, request: Request, kind: str, slug: str) -> Response:
        """Make a new version that changes the fields named. An empty text takes one back."""
        viewer, subject = viewer_of(request), subject_at(kind, slug)
        viewer.require(Right.RELEASE, questions.organisation_of(subject).pk)
        given = parsed(s.NewDisclosureSerializer, request)
        services.disclose(actor=viewer, subject=subject, **given)
        return self.get(request, kind, slug)


class DisclosureVersions(PubliclyRead, ListAPIView[Any]):
    """Every version, newest first, with the fields that it changed."""

    serializer_class, filter_backends = s.DisclosureVersionSerializer, ()

    def get_queryset(self) -> Any:
        return disclosures.history(viewer_of(self.request), subject_at(**self.kwargs))


class UserMakeup(APIView):
    @extend_schema(responses=s.BaseRatesSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The make-up of users that is in force. For auditors, and those who may enter it."""
        viewer = viewer_of(request)
        if found := selectors.base_rates(viewer, deployment_at(slug)):
            return Response(s.BaseRatesSerializer(found).data)
        raise Http404

    @extend_schema(request=s.BaseRatesSerializer, responses=s.BaseRatesSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Enter a new version, with the report form's groups."""
        viewer = viewer_of(request)
        deployment, given = base_rates_at(viewer, slug), parsed(s.BaseRatesSerializer, request)
        made = services.enter_base_rates(actor=viewer, deployment=deployment, **given)
        return Response(s.BaseRatesSerializer(made).data)


class StillOwed(ListAPIView[Any]):
    """What your organisation still owes, the most urgent first."""

    serializer_class, filter_backends = s.OwedSerializer, ()

    def get_queryset(self) -> Any:
        viewer = viewer_of(self.request)
        return owed.still_owed(viewer, get_object_or_404(organisations(viewer), **self.kwargs))


urlpatterns = [
    path("deployments/<slug:slug>/tier/", RiskTier.as_view(), name="tier"),
    path("deployments/<slug:slug>/tier/ruling/", TierRuling.as_view(), name="tier-ruling"),
    path("deployments/<slug:slug>/base-rates/", UserMakeup.as_view(), name="base-rates"),
    path("organisations/<slug:slug>/owed/", StillOwed.as_view(), name="owed"),
]
for root, kind in {"deployment": "products", "organisation": "providers"}.items():
    base, name = f"{root}s/<slug:slug>/disclosures/", f"{root}-disclosures"
    urlpatterns += [
        path(base, Disclosures.as_view(), {"kind": kind}, name),
        path(f"{base}versions/", DisclosureVersions.as_view(), {"kind": kind}, f"{name}-versions"),
    ]
