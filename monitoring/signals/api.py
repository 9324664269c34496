"""Signals and usage in the API."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core.web.api import parsed, viewer_of
from core.web.viewsets import Collection, operation
from incidents.reports import access
from incidents.reports.serializers import viewer
from monitoring.models.signals import Signal, Usage
from monitoring.signals import selectors, services, usage
from monitoring.signals.wording import wording
from supplychain.registry.selectors import deployment_named


class SignalSerializer(s.Serializer[Any]):
    id = s.IntegerField(source="signal.pk")
    kind = s.CharField(source="signal.kind", help_text="subgroup, surge, upstream or fix.")
    title = s.CharField()
    sentence = s.CharField()
    is_self_reported = s.BooleanField()
    raised_at = s.DateTimeField(source="signal.raised_at")
    deployment = s.CharField(source="signal.deployment.slug", allow_null=True)
    incident = s.IntegerField(source="signal.incident_id", allow_null=True)
    fix = s.IntegerField(source="signal.fix_id", allow_null=True)
    model = s.CharField(source="signal.ai_model.name", allow_null=True)
    pattern = s.IntegerField(source="signal.pattern_id", allow_null=True)
    state = s.CharField(source="signal.state", help_text="open, acknowledged or dismissed.")
    reason = s.CharField(source="signal.reason")
    answered_at = s.DateTimeField(source="signal.answered_at", allow_null=True)

    def to_representation(self, instance: Signal) -> dict[str, Any]:
        seen = (viewer(self), instance)
        shown = {"facts": selectors.facts(*seen), "series": selectors.series(*seen)}
        return super().to_representation({"signal": instance, **vars(wording(*seen)), **shown})


class SignalDetailSerializer(SignalSerializer):
    limits = s.ListField(child=s.CharField(), help_text="What it does not show.")
    settings = s.DictField(child=s.CharField())
    facts = s.DictField(help_text="The figures behind the sentence, as far as you may see them.")
    series = s.ListField(child=s.DictField(), help_text="The figures of its charts.")


class SignalAnswerSerializer(s.Serializer[Any]):
    reason = s.CharField(default="", allow_blank=True, help_text="A dismissal needs one.")


class SignalFilter(filters.FilterSet):
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")
    kind = filters.ChoiceFilter(choices=Signal.Kind.choices)
    state = filters.ChoiceFilter(choices=Signal.State.choices)


class Signals(Collection):
    """Statistical alarms and fix verdicts, newest first."""

    serializer_class = SignalSerializer
    detail_serializer = SignalDetailSerializer
    filterset_class = SignalFilter
    queryset = Signal.objects.none()

    def get_queryset(self) -> QuerySet[Signal]:
        return selectors.signals(self.viewer)

    def _answer(self, state: Signal.State) -> Response:
        signal, given = self.get_object(), self.given(SignalAnswerSerializer)
        return self.show(
            services.answer_signal(actor=self.viewer, signal=signal, state=state, **given)
        )

    @operation(SignalAnswerSerializer, SignalDetailSerializer)
    def acknowledge(self, request: Request, pk: str) -> Response:
        """Say that you have seen it, and if you like, what you will do."""
        return self._answer(Signal.State.ACKNOWLEDGED)

    @operation(SignalAnswerSerializer, SignalDetailSerializer)
    def dismiss(self, request: Request, pk: str) -> Response:
        """Say why it needs no action. Auditors see that."""
        return self._answer(Signal.State.DISMISSED)


class UsageDaySerializer(s.Serializer[Any]):
    day = s.DateField()
    count = s.IntegerField(min_value=0, max_value=usage.MAX_COUNT)


class UsageSerializer(UsageDaySerializer):
    deployment = s.CharField(source="deployment.slug")


class NewUsageSerializer(s.Serializer[Any]):
    deployment = s.CharField(help_text="Its slug.")
    days = s.ListField(child=UsageDaySerializer(), max_length=usage.MAX_DAYS)


class UsageTallySerializer(s.Serializer[Any]):
    added = s.IntegerField()
    revised = s.IntegerField()
    unchanged = s.IntegerField()


class UsageFilter(filters.FilterSet):
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")


class Usages(mixins.ListModelMixin, viewsets.GenericViewSet[Any]):
    """Daily usage, newest first."""

    serializer_class = UsageSerializer
    filterset_class = UsageFilter
    queryset = Usage.objects.none()

    def get_queryset(self) -> QuerySet[Usage]:
        found = Usage.objects.filter(deployment__in=access.deployments(viewer_of(self.request)))
        return found.select_related("deployment").order_by("-day", "pk")

    @extend_schema(request=NewUsageSerializer, responses=UsageTallySerializer)
    def create(self, request: Request) -> Response:
        """Send daily totals, in any steady unit. A day that is sent again is revised."""
        given = parsed(NewUsageSerializer, request)
        return Response(
            usage.record_usage(
                actor=viewer_of(request),
                deployment=deployment_named(given["deployment"]),
                days=[(item["day"], item["count"]) for item in given["days"]],
            )
        )


router = SimpleRouter()
router.register("signals", Signals, "signals")
router.register("usage", Usages, "usage")
urlpatterns = router.urls
