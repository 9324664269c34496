"""Reading, searching and answering reports."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.errors import Refused
from core.web.viewsets import Collection, operation
from incidents.models import Report
from incidents.reports import access, visible
from incidents.reports.serializers import ReportDetailSerializer, ReportSerializer
from incidents.triage import dialogue, regrouping, search, serializers
from incidents.triage.filters import ReportFilter


class Reports(Collection):
    """Reports that the caller may read."""

    serializer_class, detail_serializer = ReportSerializer, ReportDetailSerializer
    filterset_class = ReportFilter
    queryset = Report.objects.none()

    def get_queryset(self) -> QuerySet[Report]:
        return visible.for_lists(access.reports(self.viewer)).order_by("-pk")

    @extend_schema(
        responses=ReportSerializer(many=True),
        parameters=[OpenApiParameter("text", required=True), OpenApiParameter("deployment")],
    )
    @action(["get"], False, filterset_class=None, pagination_class=None)
    def like(self, request: Request) -> Response:
        """Search by meaning: the 50 reports closest to a text, in any language."""
        if not (text := request.query_params.get("text", "").strip()):
            raise Refused("Give the text to look for.", field="text")
        reports = ReportFilter(request.query_params, access.reports(self.viewer)).qs
        found = visible.read_ids(self.viewer, search.by_meaning(self.viewer, reports, text))
        return self.show(found, ReportSerializer, many=True)

    @operation(serializers.TextSerializer, ReportDetailSerializer)
    def reply(self, request: Request, pk: str) -> Response:
        """Write to the reporter."""
        report = self.get_object()
        dialogue.reply(actor=self.viewer, report=report, **self.given(serializers.TextSerializer))
        return self.show(report)

    @operation(serializers.NewRemedySerializer, ReportDetailSerializer)
    def remedy(self, request: Request, pk: str) -> Response:
        """Record what was done for the person harmed."""
        report, given = self.get_object(), self.given(serializers.NewRemedySerializer)
        dialogue.record_remedy(actor=self.viewer, report=report, **given)
        return self.show(report)

    @operation(serializers.LinkSerializer, ReportDetailSerializer)
    def link(self, request: Request, pk: str) -> Response:
        """Link the report to a second incident, or remove that link."""
        report, given = self.get_object(), self.given(serializers.LinkSerializer)
        given["incident"] = get_object_or_404(access.incidents(self.viewer), pk=given["incident"])
        regrouping.link_report(actor=self.viewer, report=report, **given)
        return self.show(report)
