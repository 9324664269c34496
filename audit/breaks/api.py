"""Breaks through the API."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from audit.breaks import selectors
from audit.breaks.forms import Filter
from audit.breaks.kinds import Kind
from core.web.api import viewer_of


class BreakSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=", ".join(Kind.values))
    deployment = serializers.CharField()
    incident = serializers.IntegerField(source="incident_id", allow_null=True)
    since = serializers.DateTimeField()
    what = serializers.CharField()
    outcome = serializers.CharField(help_text="How it ended. Empty while it stands.")
    timeline = serializers.CharField(help_text="The path of its page.")


class Breaks(generics.GenericAPIView[Any]):
    serializer_class = BreakSerializer
    filter_backends = ()

    @extend_schema(
        responses=BreakSerializer(many=True),
        parameters=[
            OpenApiParameter("deployment", description="Its slug."),
            OpenApiParameter("grant", int),
            OpenApiParameter("kind", enum=Kind.values),
            OpenApiParameter("state", enum=["standing", "ended"]),
        ],
    )
    def get(self, request: Request) -> Response:
        """Where the loop broke, in the deployments that you read from the inside."""
        found: Any = Filter(viewer_of(request), request.query_params).found()
        page = selectors.described(self.paginate_queryset(found) or [])
        return self.get_paginated_response(BreakSerializer(page, many=True).data)
