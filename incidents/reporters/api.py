"""What the holder of a receipt can read and do."""

from typing import Any

from django.conf import settings
from django.urls import path
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from rest_framework import authentication, exceptions
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core import rates
from core.actors import Actor, reporter
from core.web.api import credential, parsed, viewer_of
from incidents.fixes import verdicts
from incidents.reporters import serializers, services
from incidents.reporters.serializers import ReceiptSerializer
from incidents.reporters.story import story
from incidents.reports import access
from incidents.retention import selectors
from incidents.triage import dialogue
from incidents.triage.serializers import TextSerializer


class ReceiptAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        receipt = credential(request, "receipt")
        if receipt is None:
            return None
        if report := access.report_of(receipt):
            return None, reporter(report.pk)
        rates.spend("receipt", rates.client_of(request), settings.RECEIPT_RATE)
        raise exceptions.AuthenticationFailed("No report has this receipt.")

    def authenticate_header(self, request: Request) -> str:
        return "Receipt"


class ReceiptScheme(OpenApiAuthenticationExtension):
    target_class = ReceiptAuthentication
    name = "receipt"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        description = "Authorization: Receipt CODE"
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": description,
        }


class Holder(APIView):
    authentication_classes = [ReceiptAuthentication]

    def told(self) -> Response:
        return Response(ReceiptSerializer(story(viewer_of(self.request))).data)

    def call(self, service: Any, serializer: Any) -> Response:
        service(actor=viewer_of(self.request), **parsed(serializer, self.request))
        return self.told()


class Receipt(Holder):
    @extend_schema(responses=ReceiptSerializer)
    def get(self, request: Request) -> Response:
        """The report, and what became of it."""
        return self.told()

    @extend_schema(request=serializers.SharingSerializer, responses=ReceiptSerializer)
    def patch(self, request: Request) -> Response:
        """Give or withdraw consent."""
        return self.call(services.set_sharing, serializers.SharingSerializer)

    @extend_schema(responses={202: None, 204: None})
    def delete(self, request: Request) -> Response:
        """Erase the report for good. 202: it is under a legal hold, and goes when that ends."""
        return Response(status=204 if services.erase_report(actor=viewer_of(request)) else 202)


class Answer(Holder):
    @extend_schema(request=serializers.AnswerSerializer, responses=ReceiptSerializer)
    def post(self, request: Request) -> Response:
        """Say whether the fix worked. A receipt answers once for each fix."""
        return self.call(verdicts.answer_fix, serializers.AnswerSerializer)


class Messages(Holder):
    @extend_schema(request=TextSerializer, responses=ReceiptSerializer)
    def post(self, request: Request) -> Response:
        """Add to the report, or write to the team."""
        return self.call(dialogue.add_to_report, TextSerializer)


class Contest(Holder):
    @extend_schema(request=serializers.ContestSerializer, responses=ReceiptSerializer)
    def post(self, request: Request) -> Response:
        """Contest a dismissal or a downgrade. The operator rules on it."""
        return self.call(dialogue.contest_decision, serializers.ContestSerializer)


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


urlpatterns = [
    path("receipt/", Receipt.as_view(), name="receipt"),
    path("receipt/answer/", Answer.as_view(), name="receipt-answer"),
    path("receipt/messages/", Messages.as_view(), name="receipt-messages"),
    path("receipt/contest/", Contest.as_view(), name="receipt-contest"),
    path("receipt/keeping/", Keeping.as_view(), name="receipt-keeping"),
]
