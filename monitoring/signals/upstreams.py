"""The upstream test: each model's deployers against their peers, on each pattern."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from django.db import transaction

from core import clock
from incidents.models import Incident, Report
from incidents.selectors.patterns import leads_to
from monitoring.engine import upstream
from monitoring.engine.logspace import Floats
from monitoring.models.signals import Signal
from monitoring.signals import services
from monitoring.signals.voices import Voice, heard
from supplychain import selectors as registry
from supplychain.models import AIModel, Deployment

WEEKS_SHOWN = 26


@dataclass(frozen=True)
class Comparison:
    """The reports on one model and on its peers. A deployer is one column, whatever it runs."""

    on_model: Floats  # by column
    columns: Floats  # these three by report
    patterns: Floats
    days: Floats
    is_same_sector: bool

    def counts(self, pattern_id: int, until: date = date.max) -> tuple[Floats, Floats]:
        """Each deployer's reports in the pattern, and in all."""
        known, size = self.days <= until.toordinal(), len(self.on_model)
        inside = self.columns[known & (self.patterns == pattern_id)]
        return np.bincount(inside, minlength=size), np.bincount(self.columns[known], minlength=size)

    def log_evidence(self, pattern_id: int, until: date = date.max) -> float | None:
        table = (*self.counts(pattern_id, until), self.on_model)
        return float(upstream.log_evidence(*table)) if upstream.can_run(*table) else None


def look() -> None:
    # One text that is pasted to several products is one voice here too.
    voices = heard(Report.objects.exclude(deployment=None))
    pattern_of = dict(Incident.objects.exclude(pattern=None).values_list("pk", "pattern"))
    deployments = Deployment.objects.in_bulk()
    traces, reach = registry.Traces(), defaultdict(set)
    for voice in voices:
        if voice.incident_id in pattern_of:
            trace = traces[voice.release_id]
            for model in (*trace.ai_models, *trace.upstream):
                reach[model].add((pattern_of[voice.incident_id], voice.deployment_id))
    for model, pairs in reach.items():
        breadth = Counter(p for p, _ in {(p, deployments[pk].deployer_id) for p, pk in pairs})
        broad = [pattern for pattern, size in breadth.items() if size >= upstream.FEWEST_AFFECTED]
        if broad:
            comparison = _compare(model, voices, deployments, pattern_of)
            affected = {p: [pk for pattern, pk in pairs if pattern == p] for p in broad}
            _test(model, comparison, affected, tested=len(breadth))


def _compare(
    model: AIModel,
    voices: Sequence[Voice],
    deployments: Mapping[int, Deployment],
    pattern_of: Mapping[int, int],
) -> Comparison:
    def owner(voice: Voice) -> int:
        return deployments[voice.deployment_id].deployer_id

    running = dict(registry.releases_on([model.pk]).values_list("pk", "deployment"))
    users = {deployments[pk].deployer_id for pk in running.values()}
    sectors = {deployments[pk].sector for pk in running.values()}
    peers = [voice for voice in voices if owner(voice) not in users]
    alike = [voice for voice in peers if deployments[voice.deployment_id].sector in sectors]
    is_same_sector = "" not in sectors and len({*map(owner, alike)}) >= upstream.FEWEST_PEERS
    chosen = [voice for voice in voices if voice.release_id in running]
    chosen += alike if is_same_sector else peers
    owners, columns = np.unique([owner(voice) for voice in chosen], return_inverse=True)
    return Comparison(
        np.isin(owners, list(users)),
        columns,
        np.array([pattern_of.get(voice.incident_id or 0, 0) for voice in chosen]),
        np.array([voice.day.toordinal() for voice in chosen]),
        is_same_sector,
    )


@transaction.atomic
def _test(
    model: AIModel, comparison: Comparison, affected: Mapping[int, list[int]], tested: int
) -> None:
    raised = [(leads_to(signal.pattern_id or 0), signal) for signal in model.signals.all()]
    found = [
        _signal(model, comparison, pattern_id, tested)
        for pattern_id in affected.keys() - dict(raised).keys()
        if (comparison.log_evidence(pattern_id) or 0) >= upstream.log_threshold(tested)
    ]
    raised += [(signal.pattern_id or 0, signal) for signal in services.raise_signals(found)]
    for pattern_id, signal in raised:  # a deployer that meets the problem later may see it too
        signal.affected.add(*affected.get(pattern_id, ()))


def _signal(model: AIModel, comparison: Comparison, pattern_id: int, tested: int) -> Signal:
    (inside, reports), on_model = comparison.counts(pattern_id), comparison.on_model
    weeks = [clock.today() - timedelta(weeks=back) for back in reversed(range(WEEKS_SHOWN))]
    looks = ((day, comparison.log_evidence(pattern_id, day)) for day in weeks)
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
        series=[
            {"day": day.isoformat(), "evidence": services.kept_evidence(evidence)}
            for day, evidence in looks
            if evidence is not None
        ],
    )
