"""The incidents and catalogue entries that a viewer's question is about."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Coalesce, TruncDate

from analytics.explorer.question import Question
from core.actors import Actor
from core.models import Organisation
from incidents.catalogue import selectors as catalogue
from incidents.choices import Domain
from incidents.models import Incident, Report
from incidents.models.catalogue import Catalogue, CatalogueEntry
from incidents.reports import access
from incidents.triage import search
from supplychain.lineage import graph
from supplychain.lineage import selectors as registry
from supplychain.lineage.graph import traced_to, traced_to_providers
from supplychain.models import Sector

SITE, UNKNOWN = "This site", "Unknown"
DAY = Coalesce("occurred_on", TruncDate("received_at"))  # or an import would be one spike
ONLY_REPORTS_HAVE = ("family", "level", "severity", "state")


@dataclass
class Case:
    """An incident, or an event with all that the selected catalogues say of it."""

    record: Incident | CatalogueEntry
    source: str
    title: str
    year: int | None
    day: date | None
    facts: dict[str, set[str]]  # by dimension; empty where unknown

    def __post_init__(self) -> None:
        self.facts |= {"source": {self.source}, "year": {str(self.year)} if self.year else set()}

    def values(self, dimension: str) -> list[str]:
        return sorted(self.facts.get(dimension) or [UNKNOWN])


def _labels(choices: Any, value: object) -> set[str]:
    return {str(choices(value).label)} if value else set()


def _harm(asked: dict[str, Any], prefix: str = "") -> Q:
    given, suggested = f"{prefix}domain", f"{prefix}suggested_domain"
    which = Q(**{f"{given}__isnull": False}) if asked["classified"] else Q()
    if harm := asked["harm"]:
        which &= Q(**{given: harm}) | Q(**{given: None, suggested: harm})
    return which


@dataclass
class Selection:
    viewer: Actor
    question: Question  # a valid one
    cell: Sequence[tuple[str, str]] = ()  # dimensions, and the value that a case must have in each

    @property
    def asked(self) -> dict[str, Any]:
        return self.question.cleaned_data

    @cached_property
    def reports(self) -> QuerySet[Report]:
        """The reports that fit the filters. An incident is selected if one of its reports is."""
        asked, source = self.asked, self.asked["source"]
        found = Report.objects.filter(_harm(asked, "incident__")).alias(day=DAY)
        if source not in ("", "site", *Report.Channel.values):
            return found.none()
        wanted = {
            "incident__in": access.live_incidents(self.viewer),
            "channel": source if source in Report.Channel.values else None,
            "day__gte": asked["since"],
            "day__lte": asked["until"],
            "deployment__sector": asked["sector"] or None,
            "deployment__deployer": asked["deployer"],
            "reach": asked["level"] or None,
            "incident__state": asked["state"] or None,
        }
        found = found.filter(**{name: value for name, value in wanted.items() if value is not None})
        if asked["severity"]:
            least = int(asked["severity"]) * Incident.LEVEL_STEP
            found = found.filter(incident__priority__range=(least, least + Incident.LEVEL_STEP - 1))
        if provider := asked["provider"]:
            found = found.filter(traced_to_providers([provider.pk]))
        if family := asked["family"]:
            found = found.filter(traced_to([family.pk]))
        if asked["q"]:  # or a count would tell what a report that is not shared says
            found = found.filter(pk__in=search.by_words(access.reports(self.viewer), asked["q"]))
        return found

    @cached_property
    def histories(self) -> QuerySet[Report]:
        """All the reports of the selected incidents, since a wait runs from the very first."""
        found = Report.objects.filter(incident__in=self.reports.values("incident"))
        source = self.asked["source"]
        return found.filter(channel=source) if source in Report.Channel.values else found

    @cached_property
    def _catalogued(self) -> QuerySet[CatalogueEntry]:
        found, source = CatalogueEntry.objects.filter(duplicate_of=None), self.asked["source"]
        if source not in ("", "catalogues", *Catalogue.values) or any(
            self.asked[name] for name in ONLY_REPORTS_HAVE
        ):
            return found.none()
        return found.filter(source=source) if source in Catalogue.values else found

    @cached_property
    def entries(self) -> QuerySet[CatalogueEntry]:
        """The first entry of each event. It gives the date and harm; any may give the rest."""
        asked, within = self.asked, self._catalogued
        found = within.exclude(same_as__in=within).filter(_harm(asked))
        for bound, day in ("gte", asked["since"]), ("lte", asked["until"]):
            if day:
                by_year = Q(**{"occurred_on": None, f"year__{bound}": day.year})
                found = found.filter(Q(**{f"occurred_on__{bound}": day}) | by_year)
        wanted = {
            "sector": asked["sector"],
            "deployers": asked["deployer"],
            "developers": asked["provider"],
        }
        tests = [within.filter(**{name: value}) for name, value in wanted.items() if value]
        if asked["q"]:
            tests.append(catalogue.by_words(within, asked["q"]))
        for fitting in tests:
            found = found.filter(Q(pk__in=fitting) | Q(pk__in=fitting.values("same_as")))
        return found

    @cached_property
    def drawn_on(self) -> QuerySet[CatalogueEntry]:
        """The selected catalogue entries, and the other entries about the same events."""
        return self._catalogued.filter(Q(pk__in=self.entries) | Q(same_as__in=self.entries))

    @cached_property
    def cases(self) -> list[Case]:
        found = [*self._incidents(), *self._entries()]
        return [case for case in found if all(v in case.values(name) for name, v in self.cell)]

    def _incidents(self) -> list[Case]:
        days: dict[int, list[date]] = defaultdict(list)
        traces, traced = graph.Traces(), defaultdict(list)
        firsts = self.reports.values_list("incident", "model_set").annotate(first=Min(DAY))
        for pk, models, day in firsts:
            days[pk].append(day)
            traced[pk].append(traces[models])
        cases = []
        found = access.incidents(self.viewer).filter(pk__in=self.reports.values("incident"))
        providers = dict(registry.ai_models().values_list("pk", "provider__name"))
        for incident in found.defer("centroid").order_by("-voice_count", "pk"):
            if incident.pk not in days:  # it arrived between the two queries
                continue
            used = {model for trace in traced[incident.pk] for model in trace.ai_models}
            links = [link for trace in traced[incident.pk] for link in trace.lineage]
            behind = used | {link.parent for link in links}
            facts = {
                "model": {model.name for model in used},
                "family": {model.name for model in behind - {link.child for link in links}},
                "developer": {providers[model.pk] for model in behind},
                "deployer": {incident.deployment.deployer.name},
                "sector": _labels(Sector, incident.deployment.sector),
                "harm": _labels(Domain, incident.domain or incident.suggested_domain),
                "severity": {str(incident.level.label)},
                "state": {incident.get_state_display()},
            }
            day = min(days[incident.pk])
            title = f"{incident.deployment.name}: {access.title(self.viewer, incident)}"
            cases.append(Case(incident, SITE, title, day.year, day, facts))
        return cases

    def _entries(self) -> list[Case]:
        cases = {}
        for entry in self.entries.defer("description", "words", "vector").order_by("pk"):
            facts: dict[str, set[str]] = defaultdict(set)
            facts["harm"] = _labels(Domain, entry.domain or entry.suggested_domain)
            said = (entry.get_source_display(), entry.title, entry.year, entry.occurred_on)
            cases[entry.pk] = Case(entry, *said, facts)
        spelt: dict[str, str] = {}  # "Character AI" and "Character.ai" are one system
        rows = self.drawn_on.order_by("pk").values_list(
            "pk", "same_as", "sector", "systems", "deployers__name", "developers__name"
        )
        for pk, first, sector, systems, deployer, developer in rows:
            if case := cases.get(pk) or cases.get(first or 0):
                case.facts["sector"] |= _labels(Sector, sector)
                case.facts["deployer"] |= {deployer} - {None}
                case.facts["developer"] |= {developer} - {None}
                for name in systems:
                    key = re.sub(r"[\s.-]", "", name.casefold())
                    case.facts["model"].add(spelt.setdefault(key, name))
        return list(cases.values())


def suggestions(limit: int = 200) -> dict[str, list[str]]:
    """Names to offer as someone types. All of them are public."""

    def commonest(*relations: str) -> list[str]:
        counted = (
            Organisation.objects.annotate(n=Count(name)).filter(n__gt=0).order_by("-n")[:limit]
            for name in relations
        )
        return sorted({organisation.name for found in counted for organisation in found})

    running = registry.ai_models().filter(Q(uses__isnull=False) | Q(child_links__isnull=False))
    return {
        "deployers": commonest("deployments", "catalogued_as_deployer"),
        "providers": commonest("ai_models", "catalogued_as_developer"),
        "families": list(running.distinct().values_list("name", flat=True)[:limit]),
    }
