"""Filters of incidents and reports. The queue's address and the API take the same ones."""

from functools import reduce
from operator import or_
from typing import Any

import django_filters as filters
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from core.actors import Actor
from core.web.pages import MAX_ID, ids_in
from incidents.assessment.vocabulary import MAX_THEMES
from incidents.choices import Kind, Severity
from incidents.models import Downgrade, Incident, OwnTheme, Report
from incidents.reports import access
from incidents.states import State
from incidents.themes import OTHER, THEMES
from incidents.triage import queues, search


class IdFilter(filters.NumberFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, min_value=1, max_value=MAX_ID, decimal_places=0, **kwargs)


def _check_theme(name: str) -> None:
    if name not in THEMES and name != OTHER and OwnTheme.pk_of(name) is None:
        raise ValidationError("There is no theme with this id.")


class ThemeFilter(filters.CharFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        label = "A theme's id, whether it is the main one or not"
        super().__init__(*args, label=label, validators=[_check_theme], **kwargs)

    def filter(self, qs: QuerySet[Any], value: str) -> QuerySet[Any]:
        places = (Q(**{f"{self.field_name}__{at}": value}) for at in range(MAX_THEMES))
        return qs.filter(reduce(or_, places)) if value else qs


class IncidentFilter(filters.FilterSet):
    view = filters.ChoiceFilter(
        choices=[(name, label) for name, (label, _) in queues.VIEWS.items()], method="in_view"
    )
    q = filters.CharFilter(label="Words in its title or reports, or its number", method="matching")
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")
    state = filters.MultipleChoiceFilter(choices=State.choices, distinct=False)
    level = filters.TypedChoiceFilter(
        label="This severity or graver", choices=Severity.choices, coerce=int, method="at_least"
    )
    kind = filters.ChoiceFilter(choices=Kind.choices)
    theme = ThemeFilter("themes")
    assignee = filters.ChoiceFilter(choices=[("me", "Me"), ("none", "Nobody")], method="assigned")

    sort = filters.ChoiceFilter(
        label="Default: by priority",
        choices=[("size", "Most reports"), ("latest", "Latest report")],
        method="sorted_by",
    )

    request: HttpRequest

    @property
    def viewer(self) -> Actor:
        return getattr(self.request, "auth", None) or self.request.viewer  # type: ignore[attr-defined]

    def in_view(self, incidents: QuerySet[Incident], name: str, value: str) -> QuerySet[Incident]:
        return incidents.filter(queues.VIEWS[value][1])

    def matching(self, incidents: QuerySet[Incident], name: str, value: str) -> QuerySet[Incident]:
        # Only words that the viewer may read can match, or a filter would reveal the others.
        titled = search.word_filter(value, "title", "working_title")
        told = search.by_words(access.inside_reports(self.viewer), value).values("incident")
        return incidents.filter(
            (Q(deployment__in=access.deployments(self.viewer)) & titled)
            | search.word_filter(value, "publication__title")
            | Q(pk__in=told)
            | Q(pk__in=ids_in([value]))
        )

    def sorted_by(self, incidents: QuerySet[Incident], name: str, value: str) -> QuerySet[Incident]:
        return incidents.order_by("-voice_count" if value == "size" else "-last_report_at", "pk")

    def at_least(self, incidents: QuerySet[Incident], name: str, value: int) -> QuerySet[Incident]:
        return incidents.filter(priority__gte=value * Incident.LEVEL_STEP)

    def assigned(self, incidents: QuerySet[Incident], name: str, value: str) -> QuerySet[Incident]:
        return incidents.filter(assignee=self.viewer.user if value == "me" else None)


class ReportFilter(filters.FilterSet):
    q = filters.CharFilter(label="Words in its masked text or summary", method="matching")
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")
    incident = IdFilter()
    status = filters.ChoiceFilter(choices=Report.Status.choices)
    channel = filters.ChoiceFilter(choices=Report.Channel.choices)
    kind = filters.ChoiceFilter("assessment__kind", label="Kind", choices=Kind.choices)
    theme = ThemeFilter("assessment__themes")
    downgraded = filters.ChoiceFilter(
        label="Downgraded by its deployer to", choices=Downgrade.To.choices, method="downgraded_to"
    )
    occurred_from = filters.DateFilter("occurred_on", "gte")
    occurred_until = filters.DateFilter("occurred_on", "lte")

    def matching(self, reports: QuerySet[Report], name: str, value: str) -> QuerySet[Report]:
        return search.by_words(reports, value)

    def downgraded_to(self, reports: QuerySet[Report], name: str, value: str) -> QuerySet[Report]:
        standing = Downgrade.objects.filter(to=value, ended_at=None)
        return reports.filter(pk__in=standing.values("report"))
