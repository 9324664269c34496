"""The dashboard, as a page and in the API."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request as ApiRequest
from rest_framework.response import Response
from rest_framework.views import APIView

from analytics import charts, selectors
from core.web.api import viewer_of
from core.web.middleware import Request
from incidents.selectors import access
from supplychain.selectors import deployments


def _slug(request: HttpRequest) -> str:
    return request.GET.get("deployment", "").replace("\0", "")


@login_required
@require_safe
def dashboard(request: Request) -> HttpResponse:
    viewer = request.viewer
    board = selectors.dashboard(viewer, _slug(request))
    context = {
        "board": board,
        "figures": charts.figures(board),
        "deployments": (deployments() if viewer.is_researcher else access.deployments(viewer))[
            :200
        ],
    }
    return render(request, "analytics/dashboard.html", context)


class BarSerializer(s.Serializer[Any]):
    name = s.CharField()
    count = s.IntegerField()


class StepSerializer(s.Serializer[Any]):
    days = s.FloatField()
    share = s.FloatField()
    low = s.FloatField(allow_null=True)
    high = s.FloatField(allow_null=True)


class DashboardSerializer(s.Serializer[Any]):
    reports = s.IntegerField()
    open_incidents = s.IntegerField()
    verified_incidents = s.IntegerField()
    period = s.CharField(help_text="Of `over_time`: week or month.")
    over_time = BarSerializer(many=True)
    by_deployer = BarSerializer(many=True)
    by_model = BarSerializer(many=True)
    by_state = BarSerializer(many=True)
    time_to_fix = StepSerializer(many=True, help_text="Kaplan-Meier, with 95% intervals.")


class Dashboard(APIView):
    @extend_schema(responses=DashboardSerializer, parameters=[OpenApiParameter("deployment")])
    def get(self, request: ApiRequest) -> Response:
        """The dashboard's figures. They describe reports, not how common harm is."""
        board = selectors.dashboard(viewer_of(request), _slug(request))
        return Response(DashboardSerializer(board).data)
