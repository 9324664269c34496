"""Scorecards in the API."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analytics.scorecards import selectors


class ScoreSerializer(s.Serializer[Any]):
    name = s.CharField()
    unit = s.CharField(help_text="days (a median) or share")
    status = s.CharField(help_text="measured, too_few, or under_half: no median yet")
    value = s.FloatField(allow_null=True)
    low = s.FloatField(allow_null=True, help_text="With `high`, the 95% interval.")
    high = s.FloatField(allow_null=True)
    evidence = s.CharField(help_text="What shows that fixes held, in words.")


class ScorecardReplySerializer(s.Serializer[Any]):
    text = s.CharField()
    written_by = s.CharField(help_text="A verified member of the organisation.")
    written_at = s.DateTimeField()


class ScorecardSerializer(s.Serializer[Any]):
    organisation = s.CharField()
    has_joined = s.BooleanField()
    as_deployer = ScoreSerializer(many=True)
    as_provider = ScoreSerializer(many=True)
    unranked = ScoreSerializer(
        many=True, help_text="Its downgrades of reports that it relays or imports, if it made any."
    )
    disclosures_given = s.IntegerField(source="disclosures.given")
    disclosures_owed = s.IntegerField(source="disclosures.owed")
    reply = ScorecardReplySerializer(allow_null=True)


class Scorecard(APIView):
    permission_classes = []

    @extend_schema(responses=ScorecardSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The conduct of a deployer or provider. Anyone can read it."""
        found = get_object_or_404(selectors.organisations(), slug=slug)
        return Response(ScorecardSerializer(selectors.scorecard(found)).data)


urlpatterns = [path("scorecards/<slug:slug>/", Scorecard.as_view(), name="scorecard")]
