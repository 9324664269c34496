"""The API of evaluations, protocols and retests."""

from dataclasses import asdict
from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core.errors import Refused
from core.web.api import JSONParser
from core.web.pages import ids_in
from core.web.viewsets import Collection, operation
from incidents.models import Incident
from monitoring.evaluations import grid, selectors, serializers, services
from monitoring.evaluations.forms import arguments
from monitoring.evaluations.retests import cases
from monitoring.evaluations.retests import views as retest_views
from monitoring.evaluations.retests.services import record_retest
from monitoring.evaluations.views import weigh
from monitoring.models.evaluations import Evaluation, Level, Protocol, Retest
from supplychain.lineage import selectors as registry
from supplychain.models import Deployment, Release
from supplychain.registry import selectors as registry_selectors
from supplychain.versions import release_named

Detail = serializers.EvaluationDetailSerializer
_UNLISTED: dict[str, Any] = {"filterset_class": None, "pagination_class": None}


def _release(deployment: Deployment, version: str | None, field: str) -> Release:
    releases = list(deployment.releases.all())
    found = grid.live_release(releases) if version is None else release_named(releases, version)
    if found is None:
        raise Refused("This deployment has no such release.", field=field)
    return found


def _subject(given: dict[str, Any]) -> services.Subject:
    """Find the model or release that a request names, and remove those fields from `given`."""
    name, slug, version = (given.pop(key, None) for key in ("model", "deployment", "version"))
    if bool(name) == bool(slug):
        raise Refused("Give either a model or a deployment.")
    if slug:
        return _release(registry_selectors.deployment_named(slug), version, "version")
    if found := registry.ai_models().filter(name__iexact=name).first():
        return found
    raise Refused("There is no model of that name.", field="model")


def _id(request: Request, name: str) -> int:
    if ids := ids_in([request.query_params.get(name, "")]):
        return ids[0]
    raise Refused("Give an id.", field=name)


class ScopeFilter(filters.FilterSet):
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")
    model = filters.CharFilter("ai_model__name", "iexact", label="The model's name")


class EvaluationFilter(ScopeFilter):
    version = filters.CharFilter("release__version", label="The release's version")
    method = filters.ChoiceFilter(choices=Evaluation.Method.choices)


class Register(Collection):
    parser_classes = [JSONParser, MultiPartParser]

    def get_permissions(self) -> Any:
        return [] if self.request.method in ("GET", "HEAD") else super().get_permissions()

    @operation(None, None)
    def publish(self, request: Request, pk: str) -> Response:
        """Publish it for good. A protocol and all of its runs are published together."""
        services.publish(actor=self.viewer, item=self.get_object())
        return Response(status=204)


class Evaluations(Register):
    """Evaluations, newest first. Anyone can read those that are published."""

    serializer_class, detail_serializer = serializers.EvaluationSerializer, Detail
    filterset_class, queryset = EvaluationFilter, Evaluation.objects.none()

    def get_queryset(self) -> QuerySet[Evaluation]:
        found = selectors.evaluations(self.viewer)
        return found.defer("content") if self.action == "list" else found

    def entered(self, serializer: Any) -> dict[str, Any]:
        given = self.given(serializer)
        subject = _subject(given)
        if "level" in given:
            given["level"] = Level[given["level"].upper()]
        if "protocol" in given:
            given["protocol"] = (
                selectors.protocols(self.viewer).filter(pk=given["protocol"]).first()
            )
            if given["protocol"] is None:
                raise Refused("There is no such protocol.", field="protocol")
        return {"actor": self.viewer, "subject": subject, **arguments(given)}

    @extend_schema(request=serializers.NewEvaluationSerializer, responses={201: Detail})
    def create(self, request: Request) -> Response:
        """Record an evaluation that was made elsewhere."""
        return self.show(
            services.record(**self.entered(serializers.NewEvaluationSerializer)), status=201
        )

    @extend_schema(request=serializers.NewCardSerializer, responses={201: Detail})
    @action(["post"], False, **_UNLISTED)
    def cards(self, request: Request) -> Response:
        """Upload a Fairness Card, as YAML or JSON."""
        return self.show(
            services.add_card(**self.entered(serializers.NewCardSerializer)), status=201
        )

    @extend_schema(request=serializers.NewAuditSerializer, responses={201: Detail(many=True)})
    @action(["post"], False, **_UNLISTED)
    def audits(self, request: Request) -> Response:
        """Run an outcome audit on a table of cases. Gives one for each release that it names."""
        audits = services.add_audit(**self.entered(serializers.NewAuditSerializer))
        return self.show(audits, status=201, many=True)

    @extend_schema(parameters=[serializers.SubjectSerializer], responses=serializers.GridSerializer)
    @action(["get"], False, **_UNLISTED)
    def grid(self, request: Request) -> Response:
        """The eight kinds of evaluation for a model or a release, with what is owed or stale."""
        given = serializers.SubjectSerializer(data=request.query_params)
        given.is_valid(raise_exception=True)
        found = grid.grid(self.viewer, _subject(dict(given.validated_data)))
        return self.show(found, serializers.GridSerializer)

    @extend_schema(parameters=[OpenApiParameter("with", int, required=True)])
    @operation(None, dict, "get")
    def compare(self, request: Request, pk: str) -> Response:
        """Where two cards' methods differ, or whether the ranking of two audits flips."""
        other = get_object_or_404(self.get_queryset(), pk=_id(request, "with"))
        return Response(asdict(weigh(self.viewer, self.get_object(), other)))

    @operation(serializers.RetractionSerializer, Detail)
    def retract(self, request: Request, pk: str) -> Response:
        """Mark it as wrong. It stays on show, with the reason."""
        evaluation = self.get_object()
        given = self.given(serializers.RetractionSerializer)
        services.retract(actor=self.viewer, evaluation=evaluation, **given)
        return self.show(self.get_object())


class Protocols(Register):
    """Plans that were logged before their results. Anyone can read those that are published."""

    serializer_class, filterset_class = serializers.ProtocolSerializer, ScopeFilter
    queryset = Protocol.objects.none()

    def get_queryset(self) -> QuerySet[Protocol]:
        return selectors.protocols(self.viewer).prefetch_related("runs")

    @extend_schema(request=serializers.NewProtocolSerializer, responses={201: serializer_class})
    def create(self, request: Request) -> Response:
        """Log a protocol. It cannot be changed."""
        given = self.given(serializers.NewProtocolSerializer)
        scope = services.scope_of(_subject(given))
        protocol = services.log_protocol(actor=self.viewer, scope=scope, **arguments(given))
        return self.show(protocol, status=201)


class RetestFilter(filters.FilterSet):
    incident = filters.CharFilter(method="of", label="The incident's id")

    def of(self, found: QuerySet[Retest], name: str, value: str) -> QuerySet[Retest]:
        incident = Incident.objects.filter(pk__in=ids_in([value])).first()
        return found.filter(incident__in=incident.current().family() if incident else [])


class Retests(Collection):
    """Retests of incidents, newest first."""

    parser_classes = [JSONParser, MultiPartParser]
    serializer_class, filterset_class = serializers.RetestSerializer, RetestFilter
    queryset = Retest.objects.none()

    def get_queryset(self) -> QuerySet[Retest]:
        return cases.retests(self.viewer)

    @extend_schema(request=serializers.NewRetestSerializer, responses={201: serializer_class})
    def create(self, request: Request) -> Response:
        """Upload the results of an incident's cases on two releases."""
        given = self.given(serializers.NewRetestSerializer)
        given["incident"] = retest_views.incident_for(self.viewer, given["incident"])
        for side in ("before", "after"):
            given[side] = _release(given["incident"].deployment, given[side], side)
        return self.show(record_retest(actor=self.viewer, **given), status=201)

    @extend_schema(
        parameters=[OpenApiParameter("incident", int, required=True)],
        responses={(200, "application/jsonl"): str},
    )
    @action(["get"], False, **_UNLISTED)
    def cases(self, request: Request) -> HttpResponseBase:
        """An incident's consented cases, masked, as JSON Lines."""
        return retest_views.export_for(self.viewer, _id(request, "incident"))


router = SimpleRouter()
router.register("evaluations", Evaluations, "evaluations")
router.register("protocols", Protocols, "protocols")
router.register("retests", Retests, "retests")
urlpatterns = router.urls
