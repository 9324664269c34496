"""The safety list through the API."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core.web.api import Id
from core.web.viewsets import Collection, operation
from incidents.choices import Flag
from incidents.models import SafetyEntry
from incidents.reports import access
from incidents.safety import selectors, services
from incidents.safety.rows import rows


class SafetyExcerptSerializer(s.Serializer[Any]):
    label = s.CharField(  # type: ignore[assignment]
        help_text="Whose words, or which part. Empty for the report's text."
    )
    before = s.CharField()
    sentence = s.CharField(help_text="What raised it. Empty in words that are only context.")
    after = s.CharField()


class SafetyEntrySerializer(s.Serializer[Any]):
    """A report on the safety list. Its words are masked."""

    id = s.IntegerField(source="entry.pk")
    report = s.IntegerField(source="entry.report_id")
    deployment = s.CharField(source="entry.report.deployment.slug", allow_null=True)
    incident = s.IntegerField(source="entry.report.incident_id", allow_null=True)
    listed_at = s.DateTimeField(source="entry.listed_at")
    listed_by = s.CharField(source="entry.source", help_text=", ".join(SafetyEntry.Source.values))
    urgency = s.FloatField(source="entry.urgency", help_text="From 0 to 1. It ranks the list.")
    flags = s.ListField(source="entry.flags", child=s.CharField(help_text=", ".join(Flag.values)))
    excerpts = SafetyExcerptSerializer(many=True)
    copies = s.IntegerField(help_text="How many other entries are judged together with it.")
    verdict = s.CharField(source="entry.verdict", help_text=", ".join(SafetyEntry.Verdict.values))
    first_look_at = s.DateTimeField(source="entry.looked_at", allow_null=True)
    judged_at = s.DateTimeField(source="entry.judged_at", allow_null=True)
    judged_by_deployer = s.BooleanField(source="entry.by_deployer")
    owner = s.CharField(source="entry.owner.email", allow_null=True)


class NewSafetyEntrySerializer(s.Serializer[Any]):
    report = Id()
    flag = s.CharField(required=False, help_text=", ".join(Flag.values))


class SafetyVerdictSerializer(s.Serializer[Any]):
    verdict = s.CharField(help_text="`danger` or `no_danger`; `waiting` takes a judgement back.")


class SafetyOwnerSerializer(s.Serializer[Any]):
    owner = s.EmailField(help_text="The address of someone on the trust team.")


class SafetyFilter(filters.FilterSet):
    deployment = filters.CharFilter("report__deployment__slug", label="Its slug.")
    verdict = filters.ChoiceFilter(choices=SafetyEntry.Verdict.choices)
    report = filters.NumberFilter("report", max_value=2**63 - 1)


class SafetyList(Collection):
    """The safety list, most urgent first. It is an aid, and no guarantee."""

    serializer_class, filterset_class = SafetyEntrySerializer, SafetyFilter
    queryset = SafetyEntry.objects.none()

    def get_queryset(self) -> QuerySet[SafetyEntry]:
        return selectors.entries(self.viewer).order_by(*SafetyEntry.RANKING)

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset.values_list("pk", flat=True))
        return rows(self.viewer, page or [])

    def _show(self, entry: SafetyEntry, status: int = 200) -> Response:
        if not (found := rows(self.viewer, [entry.pk])):  # it has ended this moment
            raise Http404
        return self.show(found[0], status=status)

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self._show(self.get_object())

    @extend_schema(request=NewSafetyEntrySerializer, responses={201: SafetyEntrySerializer})
    def create(self, request: Request) -> Response:
        """Put a report on the list."""
        given = self.given(NewSafetyEntrySerializer)
        given["report"] = get_object_or_404(access.reports(self.viewer), pk=given["report"])
        entry = services.add_report(actor=self.viewer, **given)
        return self._show(entry, 201)

    @operation(SafetyVerdictSerializer, SafetyEntrySerializer)
    def judge(self, request: Request, pk: str) -> Response:
        """Say whether the report, with its copies, shows a danger. Or correct that."""
        entry, given = self.get_object(), self.given(SafetyVerdictSerializer)
        services.judge(actor=self.viewer, entry=entry, **given)
        return self._show(entry)

    @operation(SafetyOwnerSerializer, SafetyEntrySerializer)
    def owner(self, request: Request, pk: str) -> Response:
        """Give a danger another owner."""
        entry, email = self.get_object(), self.given(SafetyOwnerSerializer)["owner"]
        owner = selectors.possible_owners(entry).filter(email__iexact=email).first()
        services.set_owner(actor=self.viewer, entry=entry, owner=owner)
        return self._show(entry)


router = SimpleRouter()
router.register("safety", SafetyList, "safety")
urlpatterns = router.urls
