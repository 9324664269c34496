"""The dashboard in the API."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analytics.dashboard import snapshots
from analytics.dashboard.views import slug_in
from core.web.api import viewer_of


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
    tasks = s.IntegerField(help_text="The open incidents, less those that are only counted.")
    verified_incidents = s.IntegerField()
    period = s.CharField(help_text="Of `over_time`: week or month.")
    over_time = BarSerializer(many=True)
    by_deployer = BarSerializer(many=True)
    by_model = BarSerializer(many=True)
    by_state = BarSerializer(many=True)
    time_to_fix = StepSerializer(many=True, help_text="Kaplan-Meier, with 95% intervals.")
    counted_at = s.DateTimeField(help_text="Above 5,000 reports, figures are counted by a job.")


class Dashboard(APIView):
    @extend_schema(responses=DashboardSerializer, parameters=[OpenApiParameter("deployment")])
    def get(self, request: Request) -> Response:
        """The dashboard's figures. They describe reports, not how common harm is."""
        board = snapshots.current(viewer_of(request), slug_in(request))
        return Response(DashboardSerializer(board).data)


urlpatterns = [path("dashboard/", Dashboard.as_view(), name="dashboard")]
