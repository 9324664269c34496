"""Findings through the API. Anyone can read the public ones."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from audit.findings import selectors, services
from audit.grants.api import ReasonInput
from audit.grants.selectors import grants
from audit.models import Finding
from core.errors import Refused
from core.models import Organisation
from core.web.api import Id, Identified, viewer_of
from core.web.viewsets import Collection, operation


class FindingSerializer(serializers.ModelSerializer[Finding]):
    organisation = serializers.CharField(source="organisation.slug")
    reply_is_verified = serializers.SerializerMethodField()

    class Meta:
        model = Finding
        fields = [
            "id",
            "organisation",
            "title",
            "text",
            "signed_by",
            "written_at",
            "public_at",
            "reply",
            "replied_by",
            "replied_at",
            "reply_is_verified",
            "withdrawn_at",
            "withdrawn_by",
            "withdrawal",
        ]

    def get_reply_is_verified(self, finding: Finding) -> bool:
        """Only an approved member of the organisation, or its key, can write one."""
        return bool(finding.reply)


class FindingDetailSerializer(FindingSerializer):
    incident = serializers.SerializerMethodField()

    class Meta(FindingSerializer.Meta):
        fields = [*FindingSerializer.Meta.fields, "incident"]

    def get_incident(self, finding: Finding) -> int | None:
        incident = selectors.incident_of(viewer_of(self.context["request"]), finding)
        return incident.pk if incident else None


class FindingInput(serializers.Serializer[Any]):
    grant = Id()
    organisation = serializers.CharField(help_text="Its slug.")
    incident = Id(source="incident_id", required=False, allow_null=True)
    title = serializers.CharField()
    text = serializers.CharField()
    signed_by = serializers.CharField()


class FindingReplyInput(serializers.Serializer[Any]):
    reply = serializers.CharField()
    replied_by = serializers.CharField()


class Findings(Collection):
    """What auditors have published, each with the organisation's reply."""

    serializer_class = FindingSerializer
    detail_serializer = FindingDetailSerializer
    queryset = Finding.objects.none()

    def get_permissions(self) -> list[Any]:
        return [] if self.action in ("list", "retrieve") else [Identified()]

    def get_queryset(self) -> QuerySet[Finding]:
        return selectors.findings(self.viewer)

    @extend_schema(request=FindingInput, responses={201: FindingDetailSerializer})
    def create(self, request: Request) -> Response:
        """Publish a finding, as the auditor of a grant."""
        given = self.given(FindingInput)
        given["grant"] = get_object_or_404(grants(self.viewer), pk=given["grant"])
        given["organisation"] = Organisation.objects.filter(slug=given["organisation"]).first()
        if given["organisation"] is None:
            raise Refused("No organisation has this slug.", field="organisation")
        return self.show(services.publish_finding(actor=self.viewer, **given), status=201)

    @operation(FindingReplyInput, FindingDetailSerializer)
    def reply(self, request: Request, pk: str) -> Response:
        """Reply, as the organisation."""
        finding, given = self.get_object(), self.given(FindingReplyInput)
        return self.show(services.reply_to_finding(actor=self.viewer, finding=finding, **given))

    @operation(ReasonInput, FindingDetailSerializer)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Erase its words, as its auditor or the operator. The reason is public."""
        finding, given = self.get_object(), self.given(ReasonInput)
        return self.show(services.withdraw_finding(actor=self.viewer, finding=finding, **given))
