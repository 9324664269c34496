"""The explorer in the API."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analytics.explorer import citing
from analytics.explorer.answers import VIEWS
from analytics.explorer.question import Question
from analytics.explorer.views import select, view_named
from core.web.api import viewer_of

PARAMETERS = [
    OpenApiParameter("name", location="path", enum=list(VIEWS)),
    *(
        OpenApiParameter(
            name,
            description=str(field.label),
            enum=[str(value) for value, _ in getattr(field, "choices", ()) if value] or None,
        )
        for name, field in Question.base_fields.items()
    ),
]


class AnswerSerializer(s.Serializer[Any]):
    columns = s.ListField(child=s.CharField())
    rows = s.ListField(child=s.DictField())
    notes = s.ListField(child=s.CharField())
    citation = s.CharField()


class Explore(APIView):
    permission_classes = []

    @extend_schema(operation_id="explore", responses=AnswerSerializer, parameters=PARAMETERS)
    def get(self, request: Request, name: str) -> Response:
        """The table behind a view of the explorer. With no key, it covers the catalogues only."""
        view, question = view_named(name), Question(request.query_params)
        if not question.is_valid():
            return Response(question.errors, 400)
        selection = select(request, viewer_of(request), name, question)
        answer = view.answer(selection)
        found = {
            "columns": answer.columns,
            "rows": [dict(zip(answer.columns, row, strict=True)) for row in answer.rows],
            "notes": [*answer.notes, *citing.notes(view, selection)],
            "citation": citing.citation(name, selection),
        }
        return Response(found)


urlpatterns = [path("explore/<slug:name>/", Explore.as_view(), name="explore")]
