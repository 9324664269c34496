"""The themes that a viewer may know, and how many reports and incidents each has."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Count, QuerySet
from django.http import Http404

from core.actors import Actor
from incidents.assessment import vocabulary
from incidents.choices import Kind
from incidents.models import Incident, OwnTheme, Report
from incidents.reports import access
from incidents.themes import OTHER, THEMES, Theme
from supplychain.models import Deployment

MAX_COUNTED = 20_000  # the latest reports of a product
MAX_CHOSEN = 500

Record = TypeVar("Record", Report, Incident)


def own_themes(viewer: Actor) -> QuerySet[OwnTheme]:
    """Their words may be a reporter's, so they are for those who may read the product's reports."""
    found = OwnTheme.objects.filter(deployment__in=access.deployments(viewer))
    return found.select_related("deployment").order_by("pk")


def titles(viewer: Actor) -> dict[str, str]:
    own = {theme.theme_id: theme.title for theme in own_themes(viewer)}
    return own | {theme.id: theme.title for theme in THEMES.values()} | {OTHER: "Other"}


def chosen(among: QuerySet[Record], ids: Iterable[int]) -> list[Record]:
    """All the records with these ids, or a 404."""
    wanted = set(ids)
    found = list(among.filter(pk__in=list(wanted)[:MAX_CHOSEN]).select_related("deployment"))
    if len(found) != len(wanted):
        raise Http404
    return found


@dataclass(frozen=True)
class Row:
    theme: Theme
    reports: int
    incidents: int


@dataclass(frozen=True)
class Section:
    kind: Kind
    reports: int
    incidents: int
    rows: list[Row]


@dataclass(frozen=True)
class Overview:
    sections: list[Section]
    is_partial: bool  # only the latest reports were counted


def overview(viewer: Actor, deployment: Deployment) -> Overview:
    """Count a product's reports and incidents under each of their themes."""
    ids = deployment.reports.order_by("-pk").values_list("pk", flat=True)
    too_old = next(iter(ids[MAX_COUNTED : MAX_COUNTED + 1]), 0)
    reports = access.inside_reports(viewer).filter(
        deployment=deployment, erased_at=None, pk__gt=too_old
    )
    of_reports = _tally(reports, "assessment__")
    of_incidents = _tally(access.inside_incidents(viewer).filter(deployment=deployment), "")
    own = [vocabulary.as_theme(theme) for theme in deployment.own_themes.all()]
    sections = []
    for kind in Kind:
        other = Theme(OTHER, kind, None, "Other", "Fits no theme, or the model is unsure.")
        rows = [
            Row(theme, of_reports[key], of_incidents[key])
            for theme in (*own, *THEMES.values(), other)
            for key in [(kind, OTHER) if theme is other else theme.id]
            if theme.kind == kind and (of_reports[key] or of_incidents[key])
        ]
        rows.sort(key=lambda row: (row.theme.id == OTHER, -row.reports))
        sections.append(Section(kind, of_reports[kind], of_incidents[kind], rows))
    return Overview(sections, bool(too_old))


def _tally(records: QuerySet[Any], prefix: str) -> Counter[object]:
    """Count by kind, by theme, and by kind and theme."""
    tally: Counter[object] = Counter()
    alike = records.order_by().values_list(f"{prefix}kind", f"{prefix}themes")
    for kind, themes, count in alike.annotate(Count("pk")):
        for key in (kind, *(themes or ()), *((kind, name) for name in themes or ())):
            tally[key] += count
    return tally
