"""How long a report is kept, for the holder of its receipt."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from core.web.api import viewer_of
from incidents.api.receipt import Holder
from incidents.retention import selectors
from incidents.selectors.story import story


class OutlookSerializer(s.Serializer[Any]):
    erase_at = s.DateTimeField(allow_null=True, help_text="The earliest that retention erases it.")
    is_warned = s.BooleanField()
    requested_at = s.DateTimeField(allow_null=True, help_text="Of an erasure that a hold put off.")


class Keeping(Holder):
    @extend_schema(responses=OutlookSerializer)
    def get(self, request: Request) -> Response:
        """When the report will be erased. Adding a message puts that off."""
        report = story(viewer_of(request)).report
        return Response(OutlookSerializer(selectors.outlook(report)).data)


urlpatterns = [path("receipt/keeping/", Keeping.as_view(), name="receipt-keeping")]
