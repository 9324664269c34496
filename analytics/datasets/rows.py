"""The rows of a dataset's tables, in the order of the fields in `codebook.toml`."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet

from analytics import loop
from analytics.models.datasets import GroupTable
from core import clock
from core.actors import Actor
from core.models import Membership
from incidents.choices import Domain
from incidents.models import Coverage, Incident, Report
from incidents.reports import access
from supplychain.lineage import graph
from supplychain.lineage import selectors as registry
from supplychain.lineage.graph import trace_of
from supplychain.models import Lineage
from supplychain.registry import selectors as registry_selectors

Rows = Iterable[Iterable[Any]]


def tables(viewer: Actor, groups: list[GroupTable]) -> dict[str, Rows]:
    reports, incidents = access.counted_reports(viewer), access.live_incidents(viewer)
    patterns = incidents.exclude(pattern=None).values_list("pattern").order_by("pattern")
    joined = Exists(Membership.objects.filter(organisation=OuterRef("deployer")))
    is_base = ~Exists(Lineage.objects.filter(child=OuterRef("pk")))
    return {
        "reports": _reports(reports),
        "report_models": _report_models(reports),
        "incidents": _incidents(incidents, reports),
        "patterns": patterns.annotate(Count("deployment", distinct=True)),
        "fixes": _fixes(viewer),
        "incident_fixes": _coverage(incidents),
        "deployments": registry_selectors.deployments()
        .order_by("pk")
        .values_list("pk", "slug", "name", "deployer__name", joined, "sector"),
        "releases": registry_selectors.releases()
        .order_by("pk")
        .values_list("pk", "deployment", "version", "starts_on", "ends_on"),
        "release_models": _release_models(),
        "models": registry.ai_models()
        .order_by("pk")
        .values_list("pk", "name", "provider__name", is_base),
        "lineage": Lineage.objects.order_by("pk").values_list("child", "parent", "relation"),
        "harms": Domain.choices,
        "groups": ([table.quarter, *cell] for table in groups for cell in table.cells),
    }


def _month(day: date | None) -> str | None:
    """Reduce a date to its month, since the day would help to identify a reporter."""
    return day.isoformat()[:7] if day else None


def _day(moment: datetime | None) -> date | None:
    return moment and moment.date()


def _reports(reports: QuerySet[Report]) -> Iterator[list[Any]]:
    heard = set()
    rows = reports.order_by("pk").values_list(
        "pk",
        "deployment",
        "incident",
        "release",
        "attribution",
        "channel",
        "received_at",
        "occurred_on",
        "domain",
        "severity",
        "reach",
        "voice",
        "erased_at",
        "share_with_researchers",
        "conflict",
        named=True,
    )
    for row in rows.iterator(5000):
        voice = row.deployment, row.voice
        yield [
            *row[:6],
            _month(row.received_at),
            _month(row.occurred_on),
            row.domain,
            row.severity,
            row.reach,
            voice in heard,
            row.erased_at is not None,
            row.share_with_researchers,
            row.conflict,
        ]
        heard.add(voice)


def _incidents(incidents: QuerySet[Incident], reports: QuerySet[Report]) -> Iterator[list[Any]]:
    journeys = {journey.incident: journey for journey in loop.journeys(reports)}
    for item in incidents.defer("centroid").order_by("pk").iterator(2000):
        way = journeys[item.pk]
        ends = (clock.now(), way.answered_at, way.fixed_at, way.verified_at, way.owed_since)
        yield [
            item.pk,
            item.deployment_id,
            item.pattern_id,
            item.publication_id is not None,
            item.domain or item.suggested_domain,
            bool(item.suggested_domain and not item.domain),
            item.level.value,
            item.state,
            item.dismissal,
            item.fix_id,
            item.voice_count,
            way.reported_at.date(),
            *(end and loop.days(way.reported_at, end) for end in ends),
        ]


def _fixes(viewer: Actor) -> Iterator[list[Any]]:
    outcomes, evidence = loop.outcomes(access.fixes(viewer)), loop.evidence(access.fixes(viewer))
    for fix in access.fixes(viewer).order_by("pk").iterator(2000):
        yield [
            fix.pk,
            fix.deployment_id,
            fix.release_id,
            fix.kind,
            fix.recorded_at.date(),
            fix.due_on,
            _day(fix.landed_at),
            _day(fix.landing_recorded_at),
            outcomes.get(fix.pk),
            "; ".join(evidence.get(fix.pk, ())),
        ]


def _coverage(incidents: QuerySet[Incident]) -> list[tuple[int, int]]:
    live, rows = (
        set(incidents.values_list("pk", flat=True)),
        Coverage.objects.select_related("incident"),
    )
    pairs = {(row.incident.current().pk, row.fix_id) for row in rows.iterator(2000)}
    return sorted(pair for pair in pairs if pair[0] in live)


def _with_upstream(owner: int, trace: graph.Trace) -> Iterator[list[Any]]:
    for model in dict.fromkeys([*trace.ai_models, *trace.upstream]):
        yield [owner, model.pk, model not in trace.ai_models]


def _report_models(reports: QuerySet[Report]) -> Iterator[list[Any]]:
    traces = graph.Traces()
    for pk, key in reports.order_by("pk").values_list("pk", "model_set").iterator(5000):
        yield from _with_upstream(pk, traces[key])


def _release_models() -> Iterator[list[Any]]:
    for release in registry_selectors.releases().order_by("pk"):
        yield from _with_upstream(release.pk, trace_of(release.ai_models.all()))
