"""Reading, correcting and withdrawing notes and remedies, through the API."""

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.web.viewsets import Collection, operation
from incidents.models import Incident, Note, Remedy
from incidents.triage import editing, selectors, serializers


class NoteFilter(filters.FilterSet):
    incident = filters.NumberFilter(method="of_incident", label="Also those merged into it")

    def of_incident(self, notes: QuerySet[Note], name: str, value: int) -> QuerySet[Note]:
        incident = Incident.objects.filter(pk=int(value)).first()
        return notes.filter(incident__in=incident.current().family() if incident else [])


class RemedyFilter(filters.FilterSet):
    report = filters.NumberFilter(method="of_report", label="The report's id")

    def of_report(self, remedies: QuerySet[Remedy], name: str, value: int) -> QuerySet[Remedy]:
        return remedies.filter(report__id=int(value))


class Notes(Collection):
    """Notes on incidents, newest first."""

    serializer_class = serializers.IncidentNoteSerializer
    filterset_class = NoteFilter
    queryset = Note.objects.none()

    def get_queryset(self) -> QuerySet[Note]:
        return selectors.notes(self.viewer).order_by("-pk")

    @extend_schema(request=serializers.TextSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Correct your own note. The timeline keeps what it said."""
        note = self.get_object()
        given = self.given(serializers.TextSerializer)
        return self.show(editing.correct_note(actor=self.viewer, note=note, **given))

    @operation(None, {204: None})
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraw your own note. The timeline keeps what it said."""
        editing.withdraw_note(actor=self.viewer, note=self.get_object())
        return Response(status=204)


class Remedies(Collection):
    """What was done for the people harmed, newest first."""

    serializer_class = serializers.ReportRemedySerializer
    filterset_class = RemedyFilter
    queryset = Remedy.objects.none()

    def get_queryset(self) -> QuerySet[Remedy]:
        return selectors.remedies(self.viewer).order_by("-pk")

    @extend_schema(request=serializers.RemedyCorrectionSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Correct it. The timeline keeps what it said."""
        remedy = self.get_object()
        given = self.given(serializers.RemedyCorrectionSerializer)
        return self.show(editing.correct_remedy(actor=self.viewer, remedy=remedy, **given))

    @operation(None, {204: None})
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraw a remedy that was recorded by mistake."""
        editing.withdraw_remedy(actor=self.viewer, remedy=self.get_object())
        return Response(status=204)
