"""The incidents and catalogue entries that a viewer's question is about."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Coalesce, TruncDate

from core.actors import Actor
from core.models import Organisation
from incidents.choices import Domain
from incidents.models import Incident, Report
from incidents.models.catalogue import Catalogue, CatalogueEntry
from incidents.selectors import access
from supplychain import selectors as registry
from supplychain.models import Sector

SITE = "This site"
DAY = Coalesce("occurred_on", TruncDate("received_at"))  # or an import would be one spike
ONLY_REPORTS_HAVE = ("family", "level", "severity", "state")


@dataclass
class Case:
    """An incident, or a catalogue's entry."""

    record: Incident | CatalogueEntry
    source: str
    title: str
    year: int | None
    day: date | None
    facts: dict[str, set[str]] = field(default_factory=dict)  # by dimension; empty where unknown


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
    asked: dict[str, Any]  # a valid `Question`'s cleaned data

    @cached_property
    def reports(self) -> QuerySet[Report]:
        """An incident is selected if one of its reports is."""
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
            found = found.filter(release__in=registry.releases_supplied_by([provider.pk]))
        if family := asked["family"]:
            found = found.filter(release__in=registry.releases_on([family.pk]))
        return found

    @cached_property
    def entries(self) -> QuerySet[CatalogueEntry]:
        """An event that several of the selected catalogues record counts once."""
        asked, source = self.asked, self.asked["source"]
        found = CatalogueEntry.objects.filter(_harm(asked), duplicate_of=None)
        if source not in ("", "catalogues", *Catalogue.values) or any(
            asked[name] for name in ONLY_REPORTS_HAVE
        ):
            return found.none()
        wanted = {
            "source": source if source in Catalogue.values else None,
            "sector": asked["sector"],
            "deployers": asked["deployer"],
            "developers": asked["provider"],
        }
        found = found.filter(**{name: value for name, value in wanted.items() if value})
        for bound, day in ("gte", asked["since"]), ("lte", asked["until"]):
            if day:
                by_year = Q(**{"occurred_on": None, f"year__{bound}": day.year})
                found = found.filter(Q(**{f"occurred_on__{bound}": day}) | by_year)
        return found.exclude(same_as__in=found)

    @cached_property
    def cases(self) -> list[Case]:
        return [*self._incidents(), *self._entries()]

    def _incidents(self) -> list[Case]:
        days: dict[int, list[date]] = defaultdict(list)
        traces, traced = registry.Traces(), defaultdict(list)
        firsts = self.reports.values_list("incident", "release").annotate(first=Min(DAY))
        for pk, release, day in firsts:
            days[pk].append(day)
            traced[pk].append(traces[release])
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
            day, title = min(days[incident.pk]), access.title(self.viewer, incident)
            cases.append(Case(incident, SITE, title, day.year, day, facts))
        return cases

    def _entries(self) -> list[Case]:
        named: dict[str, dict[int, set[str]]] = {}
        for role in ("deployers", "developers"):
            named[role] = defaultdict(set)
            links = getattr(CatalogueEntry, role).through.objects
            for pk, name in links.filter(catalogueentry__in=self.entries).values_list(
                "catalogueentry", "organisation__name"
            ):
                named[role][pk].add(name)
        found = self.entries.defer("description", "words", "vector", "references")
        return [
            Case(
                entry,
                entry.get_source_display(),
                entry.title,
                entry.year,
                entry.occurred_on,
                {
                    "model": set(entry.systems),
                    "developer": named["developers"][entry.pk],
                    "deployer": named["deployers"][entry.pk],
                    "sector": _labels(Sector, entry.sector),
                    "harm": _labels(Domain, entry.domain or entry.suggested_domain),
                },
            )
            for entry in found.order_by("pk")
        ]


def suggestions(most: int = 200) -> dict[str, list[str]]:
    """Names to offer as someone types. All of them are public."""

    def commonest(*relations: str) -> list[str]:
        counted = (
            Organisation.objects.annotate(n=Count(name)).filter(n__gt=0).order_by("-n")[:most]
            for name in relations
        )
        return sorted({organisation.name for found in counted for organisation in found})

    running = registry.ai_models().filter(Q(uses__isnull=False) | Q(child_links__isnull=False))
    return {
        "deployers": commonest("deployments", "catalogued_as_deployer"),
        "providers": commonest("ai_models", "catalogued_as_developer"),
        "families": list(running.distinct().values_list("name", flat=True)[:most]),
    }
