"""The list of themes, a deployer's own, and correcting what reports are about."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.rights import Right
from core.web.api import Id, parsed, viewer_of
from incidents.assessment import vocabulary
from incidents.choices import Domain, Kind
from incidents.labelling import selectors, services
from incidents.models import OwnTheme
from incidents.reports import access
from incidents.themes import THEMES


def _ids(help_text: str) -> s.ListField:
    return s.ListField(
        child=Id(), max_length=selectors.MAX_CHOSEN, default=list, help_text=help_text
    )


class ThemeSerializer(s.Serializer[Any]):
    id = s.CharField()
    kind = s.CharField(help_text="`ai` or `service`.")
    domain = s.IntegerField(allow_null=True, help_text="Of the MIT AI Risk Repository.")
    title = s.CharField()
    definition = s.CharField()
    deployment = s.CharField(allow_null=True, help_text="Null for a theme that all products share.")
    examples = s.ListField(child=s.CharField(), default=list)
    is_retired = s.BooleanField(default=False)


class _ThemeWords(s.Serializer[Any]):
    definition = s.CharField(required=False, allow_blank=True)
    examples = s.ListField(child=s.CharField(), required=False, help_text="Sentences.")
    domain = s.ChoiceField(Domain.choices, required=False, allow_null=True)

    def validate_examples(self, sentences: list[str]) -> str:
        return "\n".join(sentences)


class NewThemeSerializer(_ThemeWords):
    deployment = s.CharField()
    title = s.CharField()
    kind = s.CharField(help_text="`ai` or `service`.")
    reports = _ids("Examples, which get the theme at once.")


class ThemeChangeSerializer(_ThemeWords):
    title = s.CharField(required=False)
    is_retired = s.BooleanField(required=False)


class LabelSerializer(s.Serializer[Any]):
    reports = _ids("Single reports.")
    incidents = _ids("Incidents, each with all the reports that it has now.")
    kind = s.CharField(default="", help_text=f"One of {', '.join(Kind)}. Default: the theme's.")
    themes = s.ListField(child=s.CharField(), default=list, help_text="The main one first.")


class LabelledSerializer(s.Serializer[Any]):
    changed = s.IntegerField(help_text="How many reports.")


def _own(theme: OwnTheme) -> dict[str, Any]:
    return asdict(vocabulary.as_theme(theme)) | {
        "deployment": theme.deployment.slug,
        "examples": theme.examples.splitlines(),
        "is_retired": theme.is_retired,
    }


class Themes(APIView):
    @extend_schema(
        operation_id="themes_list",
        responses=ThemeSerializer(many=True),
        parameters=[OpenApiParameter("deployment")],
    )
    def get(self, request: Request) -> Response:
        """The shared themes, then those of the caller's products. `other` is what fits none."""
        own = selectors.own_themes(viewer_of(request))
        if slug := request.query_params.get("deployment"):
            own = own.filter(deployment__slug=slug)
        themes = [*map(asdict, THEMES.values()), *map(_own, own)]
        return Response(ThemeSerializer(themes, many=True).data)

    @extend_schema(request=NewThemeSerializer, responses={201: ThemeSerializer})
    def post(self, request: Request) -> Response:
        """Add a theme to one product, from example sentences or reports."""
        viewer, given = viewer_of(request), parsed(NewThemeSerializer, request)
        given["deployment"] = get_object_or_404(
            access.deployments(viewer), slug=given["deployment"]
        )
        given["reports"] = selectors.chosen(access.reports(viewer), given["reports"])
        return Response(ThemeSerializer(_own(services.add_theme(actor=viewer, **given))).data, 201)


class OneTheme(APIView):
    @extend_schema(request=ThemeChangeSerializer, responses=ThemeSerializer)
    def patch(self, request: Request, id: str) -> Response:
        """Change, retire or restore a product's own theme."""
        viewer = viewer_of(request)
        theme = get_object_or_404(selectors.own_themes(viewer), pk=OwnTheme.pk_of(id) or 0)
        viewer.require(Right.TRIAGE, theme.deployment.deployer_id)
        given = parsed(ThemeChangeSerializer, request)
        theme = services.change_theme(actor=viewer, theme=theme, **given)
        return Response(ThemeSerializer(_own(theme)).data)


class Labels(APIView):
    @extend_schema(request=LabelSerializer, responses=LabelledSerializer)
    def post(self, request: Request) -> Response:
        """Set the kind and themes of reports and whole incidents: of all, or of none."""
        viewer, given = viewer_of(request), parsed(LabelSerializer, request)
        given["reports"] = selectors.chosen(access.reports(viewer), given["reports"])
        given["incidents"] = selectors.chosen(access.incidents(viewer), given["incidents"])
        return Response({"changed": services.set_themes(actor=viewer, **given)})


urlpatterns = [
    path("themes/", Themes.as_view(), name="themes"),
    path("themes/<slug:id>/", OneTheme.as_view(), name="theme"),
    path("labels/", Labels.as_view(), name="labels"),
]
