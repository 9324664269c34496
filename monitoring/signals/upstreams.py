"""The upstream test: each model's deployers against their peers, on each pattern."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Count, Q, QuerySet, Value
from django.db.models.functions import Greatest

from core import clock
from incidents.grouping.selectors import leads_to
from incidents.models import Incident
from monitoring.engine import upstream
from monitoring.engine.logspace import Floats
from monitoring.models.signals import Signal
from monitoring.signals import services, voices
from supplychain.lineage import graph
from supplychain.lineage.graph import with_descendants
from supplychain.models import AIModel, Deployment, ModelSet

WEEKS_SHOWN = 26

Source = tuple[int, str | None]  # a deployment, and the set of models to which reports trace


class Market(NamedTuple):
    deployments: Mapping[int, Deployment]
    reports: Counter[Source]
    in_pattern: Mapping[int, Counter[Source]]


@dataclass(frozen=True)
class Comparison:
    """One model's deployers and its peers. A deployer is one column, whatever it runs."""

    columns: Mapping[Source, int]
    on_model: Floats
    is_same_sector: bool

    def by_deployer(self, counts: Mapping[Source, int]) -> Floats:
        found = np.zeros(len(self.on_model), int)
        for source in counts.keys() & self.columns.keys():
            found[self.columns[source]] += counts[source]
        return found

    def log_evidence(
        self, in_pattern: Mapping[Source, int], reports: Mapping[Source, int]
    ) -> float | None:
        table = (self.by_deployer(in_pattern), self.by_deployer(reports), self.on_model)
        return float(upstream.log_evidence(*table)) if upstream.can_run(*table) else None


def broad_patterns() -> QuerySet[Incident, Any]:
    """List the ids of the patterns that enough deployers share to be tested."""
    shared = Incident.objects.exclude(pattern=None).values("pattern")
    sized = shared.annotate(size=Count("deployment__deployer", distinct=True))
    return sized.filter(size__gte=upstream.MIN_AFFECTED).values("pattern")


def _market() -> Market:
    reports: Counter[Source] = Counter()
    in_pattern: dict[int, Counter[Source]] = defaultdict(Counter)
    rows = voices.of_site().values_list("deployment", "model_set", "incident__pattern")
    for deployment_id, key, pattern_id, count in rows.annotate(Count("pk")):
        reports[deployment_id, key] += count
        if pattern_id:
            in_pattern[pattern_id][deployment_id, key] = count
    return Market(Deployment.objects.in_bulk(), reports, in_pattern)


def look() -> None:
    if not broad_patterns().exists():
        return
    market, traces = _market(), graph.Traces()
    reach: dict[AIModel, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for pattern_id, sources in market.in_pattern.items():
        for deployment_id, key in sources:
            for model in (*traces[key].ai_models, *traces[key].upstream):
                reach[model][pattern_id].add(deployment_id)
    for model, patterns in reach.items():
        affected = {
            pattern_id: ids
            for pattern_id, ids in patterns.items()
            if len({market.deployments[pk].deployer_id for pk in ids}) >= upstream.MIN_AFFECTED
        }
        if affected:
            _test(model, market, affected, tested=len(patterns))


def _compare(model: AIModel, market: Market) -> Comparison:
    deployments = market.deployments
    owner = {source: deployments[source[0]].deployer_id for source in market.reports}
    family = with_descendants([model.pk])
    chosen = [source for source in owner if ModelSet.ids_in(source[1]) & family]
    running = set(graph.releases_on([model.pk]).values_list("deployment", flat=True))
    running |= {pk for pk, _ in chosen}
    users = {deployments[pk].deployer_id for pk in running}
    sectors = {deployments[pk].sector for pk in running}
    peers = [source for source in owner if owner[source] not in users]
    alike = [source for source in peers if deployments[source[0]].sector in sectors]
    is_same_sector = "" not in sectors and len({owner[s] for s in alike}) >= upstream.MIN_PEERS
    chosen += alike if is_same_sector else peers
    owners, columns = np.unique([owner[source] for source in chosen], return_inverse=True)
    places = dict(zip(chosen, columns.tolist(), strict=True))
    return Comparison(places, np.isin(owners, list(users)), is_same_sector)


def _test(
    model: AIModel, market: Market, affected: Mapping[int, Iterable[int]], tested: int
) -> None:
    comparison = _compare(model, market)
    raised = [(leads_to(signal.pattern_id or 0), signal) for signal in model.signals.all()]
    found = [
        _signal(model, market, comparison, pattern_id, tested)
        for pattern_id in affected.keys() - dict(raised).keys()
        if (comparison.log_evidence(market.in_pattern[pattern_id], market.reports) or 0)
        >= upstream.log_threshold(tested)
    ]
    with transaction.atomic():
        raised += [(signal.pattern_id or 0, signal) for signal in services.raise_signals(found)]
        for pattern_id, signal in raised:  # a deployer that meets the problem later may see it too
            signal.affected.add(*affected.get(pattern_id, ()))


def _course(comparison: Comparison, pattern_id: int) -> list[dict[str, Any]]:
    """The evidence as it stood at the end of each recent week."""
    weeks = [clock.today() - timedelta(weeks=back) for back in reversed(range(WEEKS_SHOWN))]
    dated = voices.of_site().annotate(day=Greatest(voices.REPORTED_ON, Value(weeks[0])))
    rows = dated.values_list("deployment", "model_set", "day").annotate(
        inside=Count("pk", filter=Q(incident__pattern=pattern_id)), reports=Count("pk")
    )
    tables = {week: (Counter[Source](), Counter[Source]()) for week in weeks}
    for deployment_id, key, day, *counts in rows.iterator():
        for week in (week for week in weeks if day <= week):
            for table, count in zip(tables[week], counts, strict=True):
                table[deployment_id, key] += count
    return [
        {"day": week.isoformat(), "evidence": services.kept_evidence(evidence)}
        for week in weeks
        if (evidence := comparison.log_evidence(*tables[week])) is not None
    ]


def _signal(
    model: AIModel, market: Market, comparison: Comparison, pattern_id: int, tested: int
) -> Signal:
    inside = comparison.by_deployer(market.in_pattern[pattern_id])
    reports, on_model = comparison.by_deployer(market.reports), comparison.on_model
    return Signal(
        kind=Signal.Kind.UPSTREAM,
        key=f"upstream:{model.pk}:{pattern_id}",
        ai_model=model,
        pattern_id=pattern_id,
        facts={
            "affected": int((inside[on_model] > 0).sum()),
            "peers": int((~on_model).sum()),
            "is_same_sector": comparison.is_same_sector,
            "patterns": tested,
            "threshold": round(tested / upstream.ALPHA),
            "model_counts": [int(inside[on_model].sum()), int(reports[on_model].sum())],
            "peer_counts": [int(inside[~on_model].sum()), int(reports[~on_model].sum())],
        },
        series=_course(comparison, pattern_id),
    )
