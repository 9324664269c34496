"""Serious incidents and their clocks, for a party's own tools."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.views import APIView

from core.errors import Refused
from core.web.pages import is_set
from core.web.viewsets import Collection, operation
from monitoring.deadlines import oecd, rules, selectors, serializers, services
from monitoring.deadlines.serializers import ClockSerializer, SeriousMarkSerializer
from monitoring.models.deadlines import Clock, SeriousMark


class SeriousMarks(Collection):
    """Each party's statement that an incident is serious. This is no legal advice."""

    queryset = SeriousMark.objects.none()
    serializer_class = SeriousMarkSerializer

    def get_queryset(self) -> QuerySet[SeriousMark]:
        return selectors.marks(self.viewer).prefetch_related("clocks__corrections")

    def call(self, service: Callable[..., SeriousMark], given: Any) -> Response:
        return self.show(service(actor=self.viewer, mark=self.get_object(), **self.given(given)))

    @extend_schema(request=serializers.MarkingSerializer, responses={201: SeriousMarkSerializer})
    def create(self, request: Request) -> Response:
        """Mark an incident as serious, and start the clocks that the facts call for."""
        given = self.given(serializers.MarkingSerializer)
        given["incident"] = get_object_or_404(
            selectors.incidents(self.viewer), pk=given["incident"]
        )
        return self.show(services.mark_serious(actor=self.viewer, **given), status=201)

    @operation(serializers.RestatementSerializer, SeriousMarkSerializer)
    def restate(self, request: Request, pk: str) -> Response:
        """Correct the facts or times. Ending or putting off a clock needs a reason."""
        return self.call(services.restate, serializers.RestatementSerializer)

    @operation(serializers.TellingSerializer, SeriousMarkSerializer)
    def tell(self, request: Request, pk: str) -> Response:
        """Tell a provider, which starts its clocks. Gives the provider's mark."""
        return self.call(services.tell_provider, serializers.TellingSerializer)

    @operation(serializers.ResolutionSerializer, SeriousMarkSerializer)
    def resolve(self, request: Request, pk: str) -> Response:
        """Record when corrective measures were adopted."""
        return self.call(services.resolve, serializers.ResolutionSerializer)

    @operation(serializers.SeriousWithdrawalSerializer, SeriousMarkSerializer)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Stop this party's clocks. The mark stays on show."""
        return self.call(services.withdraw, serializers.SeriousWithdrawalSerializer)

    @extend_schema(parameters=[OpenApiParameter("words", bool, description="Add masked reports.")])
    @operation(None, OpenApiTypes.OBJECT, "get")
    def report(self, request: Request, pk: str) -> Response:
        """A prefilled OECD-aligned report, with its missing items marked."""
        with_words = is_set(request.query_params, "words")
        return Response(oecd.draft(self.viewer, self.get_object(), with_words=with_words))


@extend_schema_view(
    list=extend_schema(parameters=[OpenApiParameter("show", enum=list(selectors.LISTS))])
)
class Clocks(Collection):
    """Reports that a party owes an authority, earliest first. This is no legal advice."""

    queryset = Clock.objects.none()
    serializer_class = ClockSerializer

    def get_queryset(self) -> QuerySet[Clock]:
        show = self.request.query_params.get("show", "all")
        if show not in selectors.LISTS:
            raise Refused(f"Choose one of: {', '.join(selectors.LISTS)}.", field="show")
        return selectors.LISTS[show](self.viewer).prefetch_related("corrections")

    @operation(serializers.FilingSerializer, ClockSerializer)
    def file(self, request: Request, pk: str) -> Response:
        """Record that the report was filed."""
        item, given = self.get_object(), self.given(serializers.FilingSerializer)
        return self.show(services.record_filing(actor=self.viewer, item=item, **given))

    @operation(serializers.FilingCorrectionSerializer, ClockSerializer)
    def correct(self, request: Request, pk: str) -> Response:
        """Correct the filing's time or reference. What it said before stays in `corrections`."""
        item, given = self.get_object(), self.given(serializers.FilingCorrectionSerializer)
        return self.show(services.correct_filing(actor=self.viewer, item=item, **given))

    @operation(serializers.SeriousWithdrawalSerializer, ClockSerializer)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraw a filing that was recorded by mistake. The clock runs again."""
        item, given = self.get_object(), self.given(serializers.SeriousWithdrawalSerializer)
        return self.show(services.withdraw_filing(actor=self.viewer, item=item, **given))


class Rules(APIView):
    permission_classes = []

    @extend_schema(responses=serializers.DeadlineRuleSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The reporting rules, as the operator keeps them."""
        return Response(
            serializers.DeadlineRuleSerializer(rules.current().values(), many=True).data
        )


router = SimpleRouter()
router.register("serious", SeriousMarks, "serious")
router.register("clocks", Clocks, "clocks")

urlpatterns = [*router.urls, path("clock-rules/", Rules.as_view(), name="clock-rules")]
