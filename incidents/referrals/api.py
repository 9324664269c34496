"""Referrals and upstream fixes in the API."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core.errors import Refused
from core.web.api import Identified
from core.web.viewsets import Collection, operation
from incidents.fixes import adoption
from incidents.grouping import selectors as patterns
from incidents.models.referrals import Referral, UpstreamFix
from incidents.referrals import document, selectors, services, upstream
from incidents.referrals import serializers as shapes
from incidents.reports import access
from supplychain.lineage.selectors import model_named
from supplychain.models import AIModel


def _model_named(name: str, field: str) -> AIModel:
    if model := model_named(name):
        return model
    raise Refused(f"The registry has no model named “{name}”.", field=field)


class ReferralFilter(filters.FilterSet):
    state = filters.ChoiceFilter(
        choices=[(name, name) for name in selectors.states()], method="by_state", label="Its state"
    )
    deployment = filters.CharFilter("incident__deployment__slug", label="The deployment's slug")
    model = filters.CharFilter("ai_model__name", "iexact", label="The model's name")

    def by_state(self, found: QuerySet[Referral], name: str, state: str) -> QuerySet[Referral]:
        return found.filter(selectors.states()[state])


class Referrals(Collection):
    """Referrals of your deployments, and those made to you as a provider. Soonest due first."""

    serializer_class = shapes.ReferralSerializer
    filterset_class = ReferralFilter
    queryset = Referral.objects.none()

    def get_queryset(self) -> QuerySet[Referral]:
        return selectors.referrals(self.viewer)

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset())) or []
        cases = selectors.cases(self.viewer, page)
        return self.get_paginated_response(self.get_serializer(cases, many=True).data)

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.show(selectors.case(self.viewer, self.get_object()))

    @extend_schema(
        request=shapes.NewReferralSerializer, responses={201: shapes.MadeReferralsSerializer}
    )
    def create(self, request: Request) -> Response:
        """Refer an incident, or your own incidents in a pattern: one referral for each."""
        viewer, given = self.viewer, self.given(shapes.NewReferralSerializer)
        given["model"] = _model_named(given["model"], "model")
        if "incident" in given:
            given["incident"] = get_object_or_404(access.incidents(viewer), pk=given["incident"])
            made = [services.refer(actor=viewer, **given)]
        else:
            pattern_id = patterns.leads_to(given["pattern"])
            given["pattern"] = get_object_or_404(patterns.patterns(viewer), pk=pattern_id)
            made = services.refer_pattern(actor=viewer, **given)
        return self.show(
            {"referrals": selectors.cases(viewer, made)}, shapes.MadeReferralsSerializer, 201
        )

    @extend_schema(responses=shapes.SharedReportSerializer(many=True))
    @action(detail=True, filterset_class=None)
    def reports(self, request: Request, pk: str) -> Response:
        """The masked words of the reporters who agree, at this moment, to share them."""
        page = self.paginate_queryset(selectors.case(self.viewer, self.get_object()).shared) or []
        shared = shapes.SharedReportSerializer(selectors.as_shared(page), many=True)
        return self.get_paginated_response(shared.data)

    @operation(shapes.ReferralAnswerSerializer, shapes.ReferralSerializer)
    def answer(self, request: Request, pk: str) -> Response:
        """As its provider: accept it, or dispute it with a reason."""
        referrals, given = [self.get_object()], self.given(shapes.ReferralAnswerSerializer)
        services.answer_referrals(actor=self.viewer, referrals=referrals, **given)
        return self.retrieve(request)

    @operation(shapes.NamedFixSerializer, shapes.ReferralSerializer)
    def fix(self, request: Request, pk: str) -> Response:
        """As its provider: name a fix that is already announced."""
        referral, given = self.get_object(), self.given(shapes.NamedFixSerializer)
        fix = get_object_or_404(adoption.upstream_fixes(), pk=given["upstream_fix"])
        upstream.name_fix(actor=self.viewer, referral=referral, fix=fix)
        return self.retrieve(request)

    @operation(shapes.ReferralRulingSerializer, shapes.ReferralSerializer)
    def rule(self, request: Request, pk: str) -> Response:
        """As the operator: rule on the cause."""
        referral, given = self.get_object(), self.given(shapes.ReferralRulingSerializer)
        services.rule(actor=self.viewer, referral=referral, **given)
        return self.retrieve(request)

    @operation(None, shapes.ReferralSerializer)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Take back a referral of yours that has no answer yet."""
        services.withdraw(actor=self.viewer, referral=self.get_object())
        return self.retrieve(request)

    @operation(None, {(200, "text/html"): OpenApiTypes.STR})
    def document(self, request: Request, pk: str) -> HttpResponseBase:
        """As the operator: export it for a provider that has not joined."""
        return document.export(self.viewer, self.get_object())


class UpstreamFixes(Collection):
    """Providers' fixes, newest first. Anyone can read these."""

    serializer_class = shapes.UpstreamFixSerializer

    def get_permissions(self) -> Any:
        return [Identified() if self.request.method == "POST" else AllowAny()]

    def get_queryset(self) -> QuerySet[UpstreamFix]:
        return adoption.upstream_fixes()

    @extend_schema(
        request=shapes.NewUpstreamFixSerializer, responses={201: shapes.UpstreamFixSerializer}
    )
    def create(self, request: Request) -> Response:
        """As a provider: announce a fix. Each deployment on an affected version is told."""
        given = self.given(shapes.NewUpstreamFixSerializer)
        given["affected"] = [_model_named(name, "affected") for name in given["affected"]]
        referrals = list(selectors.referrals(self.viewer).filter(pk__in=given["referrals"]))
        if len(referrals) != len(set(given["referrals"])):
            raise Http404
        made = upstream.announce(actor=self.viewer, **given | {"referrals": referrals})
        return self.show(made, status=201)

    @extend_schema(responses=shapes.AdoptionSerializer(many=True))
    @action(detail=True)
    def adoption(self, request: Request, pk: str) -> Response:
        """Who is still exposed, who has adopted it, and how long each took."""
        standings: Any = adoption.Reach(self.get_object()).standings()
        page = self.paginate_queryset(standings)
        return self.get_paginated_response(shapes.AdoptionSerializer(page, many=True).data)

    @operation(shapes.TakeUpSerializer, shapes.AdoptionSerializer)
    def take_up(self, request: Request, pk: str) -> Response:
        """As a deployer: make it an incident's fix, which lands once your release runs it."""
        fix, given = self.get_object(), self.given(shapes.TakeUpSerializer)
        incident = get_object_or_404(access.incidents(self.viewer), pk=given["incident"])
        upstream.take_up(actor=self.viewer, incident=incident, fix=fix)
        standing = adoption.Reach(fix).standing(incident.deployment)
        return self.show(standing, shapes.AdoptionSerializer)


router = SimpleRouter()
router.register("referrals", Referrals, "referrals")
router.register("upstream-fixes", UpstreamFixes, "upstream-fixes")
urlpatterns = router.urls
