"""The log's public face: its newest signed checkpoint, and the key that checks it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.log import tree


def _head() -> dict[str, Any]:
    latest = tree.latest_checkpoint()
    return {
        "size": latest.size if latest else 0,
        "checkpoint": latest.note if latest else None,
        "verifier_key": tree.verifier_key(),
    }


@require_safe
def log(request: HttpRequest) -> HttpResponse:
    return render(request, "public/log.html", _head())


class LogSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField()
    checkpoint = serializers.CharField(allow_null=True, help_text="A C2SP signed note.")
    verifier_key = serializers.CharField()


class Log(APIView):
    permission_classes = []

    @extend_schema(responses=LogSerializer)
    def get(self, request: Request) -> Response:
        """The newest signed checkpoint of the event log. Anyone can read it."""
        return Response(_head())
