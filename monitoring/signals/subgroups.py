"""The subgroup test on a deployment's reports: in batches, by the harm that reporters chose."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import floor, log
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, Max, Min, QuerySet

from core.actors import SYSTEM
from core.db.batches import batches as pieces
from core.log import events
from incidents import attributes
from incidents.models import Report
from monitoring.engine import subgroup
from monitoring.engine.logspace import Floats, log_mean
from monitoring.models.signals import Batch, Signal
from monitoring.signals import services
from monitoring.signals.events import BATCH_CLOSED
from monitoring.signals.voices import ReportHistory
from supplychain.duties.selectors import base_rates
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.models.duties import BaseRates, Source

MIN_BATCH, MIN_MEMBERS = 20, 11


@dataclass
class Group:
    """One group's evidence so far."""

    name: str
    rates: BaseRates  # where its present share comes from
    members: int = 0
    ratios: Floats = field(default_factory=lambda: np.zeros(len(subgroup.ODDS)))
    answered_ratios: Floats = field(default_factory=lambda: np.zeros(len(subgroup.ODDS)))
    course: list[tuple[Batch, float]] = field(default_factory=list)

    @property
    def share(self) -> float:
        return self.rates.shares[self.name]

    def follow(self, rates: BaseRates) -> None:
        """Take new base rates, unless by them a deployer would blunt evidence that has begun."""
        is_higher = rates.shares.get(self.name, 1) > self.share
        is_held = is_higher and rates.source == Source.DEPLOYER and log_mean(self.ratios) > 0
        if self.name in rates.shares and not is_held:
            self.rates = rates

    def add(self, batch: Batch, size: int, counts: Counter[str]) -> None:
        members, limit = counts[self.name], subgroup.BETA * self.share
        answered = counts[self.name.partition("=")[0]]
        self.members += members
        self.ratios = self.ratios + subgroup.log_ratios(members, size, limit)
        self.answered_ratios = self.answered_ratios + subgroup.log_ratios(members, answered, limit)
        self.course.append((batch, float(log_mean(self.ratios))))

    def reaches(self, threshold: float, ratios: Floats) -> bool:
        return self.members >= MIN_MEMBERS and bool(log_mean(ratios) >= threshold)


def _full(report_history: ReportHistory) -> QuerySet[Report, Any]:
    """The batches that can close. Channels are apart, so a deployer cannot pad one by relaying."""
    waiting = report_history.voices().exclude(domain=None)
    ends = report_history.deployment.batches.order_by().values_list("domain", "channel")
    for domain, channel, last in ends.annotate(Max("last_report_id")):
        waiting = waiting.exclude(domain=domain, channel=channel, pk__lte=last)
    found = waiting.values("domain", "channel").order_by("domain", "channel")
    sized = found.annotate(size=Count("pk"), last=Max("pk"), since=Min("received_at"))
    return sized.filter(size__gte=MIN_BATCH)


def look(deployment: Deployment) -> None:
    """Close each batch that is full. Evidence is weighed then, and at no other time."""
    present = base_rates(SYSTEM, deployment)
    if present is None:
        return
    report_history = ReportHistory(deployment)
    closed = list(deployment.batches.prefetch_related("base_rates"))
    for row in _full(report_history):
        stream = {"domain": row["domain"], "channel": row["channel"]}
        earlier = [b for b in closed if (b.domain, b.channel) == (row["domain"], row["channel"])]
        # The base rates are those from before its reports, so none can be chosen to fit them.
        rates = base_rates(SYSTEM, deployment, at=row["since"])
        batch = Batch(
            deployment=deployment,
            last_report_id=row["last"],
            base_rates=rates or deployment.base_rates.earliest("version"),
            **stream,
        )
        voices = report_history.voices().filter(**stream)
        _close(batch, earlier, _weigh([*earlier, batch], voices, present))


def _count(voices: QuerySet[Report]) -> tuple[int, Counter[str]]:
    size, counts = 0, Counter[str]()
    for ids in pieces(voices.values_list("pk", flat=True).iterator()):
        size += len(ids)
        counts += attributes.count_groups(ids)
    return size, counts


def _weigh(batches: Sequence[Batch], voices: QuerySet[Report], present: BaseRates) -> list[Group]:
    """Weigh each group's evidence.

    From the start each time, so that a report since erased or quarantined drops out.
    """
    groups: dict[str, Group] = {}
    begins = 0
    for batch in batches:
        is_overruled = present.source == Source.OPERATOR != batch.base_rates.source
        rates = present if is_overruled else batch.base_rates
        size, counts = _count(voices.filter(pk__gt=begins, pk__lte=batch.last_report_id))
        begins = batch.last_report_id
        groups = {name: Group(name, rates) for name in rates.shares} | groups
        for group in groups.values():
            group.follow(rates)
            # A group that was dropped is tested on only while its evidence leans.
            if group.name in rates.shares or log_mean(group.ratios) > 0:
                group.add(batch, size, counts)
    return list(groups.values())


@transaction.atomic
def _close(batch: Batch, earlier: Sequence[Batch], groups: Sequence[Group]) -> None:
    lock(batch.deployment_id)
    stream = batch.deployment.batches.filter(domain=batch.domain, channel=batch.channel)
    if stream.count() != len(earlier):
        return  # another run has just closed it
    threshold = subgroup.log_threshold(len(groups) or 1)
    alarmed = [group for group in groups if group.reaches(threshold, group.ratios)]
    leading = {group.name for group in groups if group.reaches(threshold, group.answered_ratios)}
    batch.leads = sorted(leading - {group.name for group in alarmed})
    events.save(SYSTEM, BATCH_CLOSED, batch, data={"deployment": batch.deployment_id})
    services.raise_signals([_signal(batch, group, len(groups)) for group in alarmed])


def _signal(batch: Batch, group: Group, tested: int) -> Signal:
    """Build the signal for a group.

    It holds no count, and only rounded evidence: the exact figure would give the count away.
    """
    threshold = subgroup.log_threshold(tested)

    def rounded(evidence: float) -> int:
        if evidence >= threshold:
            return round(tested / subgroup.ALPHA)
        return 10 ** max(floor(evidence / log(10)), 0)

    facts: dict[str, Any] = {"group": group.name, "domain": batch.domain, "channel": batch.channel}
    facts |= {"share": group.share, "source": group.rates.source, "version": group.rates.version}
    facts |= {"groups": tested, "threshold": rounded(threshold)}
    return Signal(
        kind=Signal.Kind.SUBGROUP,
        key=f"subgroup:{batch.deployment_id}:{batch.domain}:{batch.channel}:{group.name}",
        deployment=batch.deployment,
        facts=facts,
        series=[
            {"day": item.closed_at.date().isoformat(), "evidence": rounded(evidence)}
            for item, evidence in group.course
        ],
    )
