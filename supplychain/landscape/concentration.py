"""How far each sector rests on a few root models. All of it follows from the public registry."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from core import clock
from supplychain.lineage import graph
from supplychain.lineage import selectors as registry
from supplychain.lineage.running import live_on
from supplychain.models import AIModel, Deployment, ModelUse, Release
from supplychain.models.registry import Sector, period_on, periods_of

GATEKEEPING = (Sector.HIRING, Sector.HOUSING, Sector.CREDIT, Sector.EDUCATION)
NOT_IN_USE = (Deployment.Stage.PLANNED, Deployment.Stage.RETIRED)


@dataclass(frozen=True)
class Share:
    root: AIModel
    deployments: int  # that it stands behind, alone or with others
    weight: float  # each of those counts 1, divided evenly among its roots
    share: float


@dataclass
class Market:
    """The deployments in use in one sector, or in all."""

    sector: str
    name: str
    deployments: int = 0
    roots: list[frozenset[AIModel]] = field(default_factory=list)  # of each with a known model

    @property
    def known(self) -> int:
        return len(self.roots)

    @property
    def unknown(self) -> int:
        return self.deployments - self.known

    @cached_property
    def shares(self) -> list[Share]:
        """Among the deployments with a known model, largest first. They add up to 1."""
        weights: dict[AIModel, float] = defaultdict(float)
        for roots in self.roots:
            for root in roots:
                weights[root] += 1 / len(roots)
        behind = Counter(root for roots in self.roots for root in roots)
        found = (Share(root, behind[root], w, w / self.known) for root, w in weights.items())
        return sorted(found, key=lambda item: (-round(item.weight, 9), item.root.name))

    @property
    def herfindahl(self) -> float | None:
        """The sum of the squared shares: 1 for a single root, 1/n for n equal ones."""
        return sum(item.share**2 for item in self.shares) if self.known else None


@dataclass(frozen=True)
class Flag:
    root: AIModel
    sectors: list[tuple[Market, Share]]


@dataclass(frozen=True)
class Landscape:
    listed: int
    unmodelled: int  # of those listed, how many name no model in any release
    overall: Market
    sectors: list[Market]

    @property
    def not_in_use(self) -> int:
        return self.listed - self.overall.deployments

    @property
    def flags(self) -> list[Flag]:
        """Roots behind two or more of the gatekeeping sectors, where one flaw shuts many doors."""
        found = defaultdict(list)
        for market in self.sectors:
            for share in market.shares if market.sector in GATEKEEPING else ():
                found[share.root].append((market, share))
        flags = [Flag(root, sectors) for root, sectors in found.items() if len(sectors) > 1]
        return sorted(flags, key=lambda flag: (-len(flag.sectors), flag.root.name))


def _roots(model_ids: set[int]) -> dict[int, set[AIModel]]:
    """For each model, its ancestors that have no recorded parent, or else itself."""
    parents = defaultdict(list)
    for link in graph.ancestry(model_ids):
        parents[link.child_id].append(link.parent_id)
    tops = {}
    for pk in model_ids:
        line = step = {pk}
        while step := {parent for child in step for parent in parents[child]} - line:
            line = line | step
        tops[pk] = [item for item in line if not parents[item]]
    models = registry.ai_models().in_bulk({pk for found in tops.values() for pk in found})
    return {pk: {models[top] for top in found} for pk, found in tops.items()}


def landscape() -> Landscape:
    today, histories, used = clock.today(), defaultdict(list), defaultdict(list)
    for release in Release.objects.only(
        "deployment", "version", "starts_on", "ends_on", "model_changes"
    ):
        histories[release.deployment_id].append(release)
    for release_id, model_id in ModelUse.objects.values_list("release", "ai_model"):
        used[release_id].append(model_id)
    roots = _roots({pk for ids in used.values() for pk in ids})
    overall = Market("all", "All sectors")
    markets = {key: Market(key, str(name)) for key, name in [*Sector.choices, ("", "Not stated")]}
    listed, unmodelled = list(Deployment.objects.values_list("pk", "sector", "stage")), 0
    for pk, sector, stage in listed:
        unmodelled += not any(used[release.pk] for release in histories[pk])
        live = live_on(histories[pk], today)
        if stage in NOT_IN_USE or (histories[pk] and not live):
            continue
        run = period_on(periods_of(live.model_changes, used[live.pk]), today) if live else None
        behind = frozenset(root for m in (run.model_ids if run else ()) for root in roots[m])
        for market in (overall, markets[sector]):
            market.deployments += 1
            market.roots += [behind] if behind else []
    sectors = [market for market in markets.values() if market.deployments]
    return Landscape(len(listed), unmodelled, overall, sectors)
