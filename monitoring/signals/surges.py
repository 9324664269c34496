"""The surge test on a deployment and on its incidents, replayed from their reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import compress
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count

from core import clock
from core.db.batches import batches
from incidents.models import Incident, Report
from monitoring.engine import surge
from monitoring.engine.logspace import Floats
from monitoring.models.signals import Signal
from monitoring.signals import services, usage
from monitoring.signals.voices import REPORTED_ON, Channel, ReportHistory, days_from
from supplychain.locking import lock
from supplychain.models import Deployment

SHOWN = 56  # days that are replayed, and charted
NEWS = 8  # an older alarm, such as a merge can make, is not raised
EPISODE = 14  # alarms within so many days of each other are one surge,
ESCALATION = 4  # unless a day has so many times the reports of its worst so far


@dataclass(frozen=True)
class Stream:
    """The daily reports of one channel, on one incident or with none on the whole deployment."""

    channel: str
    incident_id: int | None
    days: list[date]
    counts: Floats
    expected: Floats
    log_evidence: Floats
    alarms: list[int]
    baseline_days: int  # monitored days in today's baseline
    uses_usage: bool

    @property
    def is_alarmed(self) -> bool:
        return bool(self.alarms) and self.alarms[-1] >= len(self.days) - NEWS

    def series(self) -> list[dict[str, Any]]:
        rows = zip(self.days, self.counts, self.expected, self.log_evidence, strict=True)
        return [
            {
                "day": day.isoformat(),
                "reports": int(count),
                "expected": None if np.isnan(expected) else services.kept(expected),
                "evidence": None if np.isnan(evidence) else services.kept_evidence(evidence),
            }
            for day, count, expected, evidence in list(rows)[-SHOWN:]
        ]


class Window:
    """The days of one channel that are replayed, and their exposure."""

    def __init__(self, report_history: ReportHistory, channel: str) -> None:
        length = surge.BASELINE_FROM + SHOWN
        self.report_history, self.channel = report_history, channel
        self.days = days_from(clock.today() - timedelta(days=length - 1), length)
        self.monitored = np.array(report_history.monitored(channel, self.days))
        known = usage.known(report_history.deployment, self.days)
        recent = list(compress(self.days[-surge.BASELINE_FROM :], self.monitored[SHOWN:]))
        self.usage = usage.exposure(known, self.days) if usage.covers(known, recent) else None

    def counts(self, incident_ids: Sequence[int] | None) -> dict[int | None, Floats]:
        """Each of these incidents' daily reports, or under None the whole deployment's."""
        among = Report.objects.filter(incident__in=incident_ids) if incident_ids else None
        voices = self.report_history.voices(among).filter(
            channel=self.channel, received_at__gte=datetime.combine(self.days[0], time(), UTC)
        )
        keys: Sequence[int | None] = incident_ids or [None]
        found = {pk: np.zeros(len(self.days)) for pk in keys}
        days = voices.values(*["incident"] if incident_ids else [], day=REPORTED_ON)
        for row in days.annotate(reports=Count("pk")):
            if self.days[0] <= row["day"] <= self.days[-1]:
                found[row.get("incident")][(row["day"] - self.days[0]).days] = row["reports"]
        return found

    def streams(
        self, counts: dict[int | None, Floats], *, ignore_usage: bool = False
    ) -> list[Stream]:
        used = None if ignore_usage else self.usage
        exposure = self.monitored * (1.0 if used is None else used)
        found = surge.watch(np.array(list(counts.values())), exposure)
        alarms, baseline = found.alarms, surge.baseline_days(exposure, len(self.days) - 1)
        return [
            Stream(
                channel=self.channel,
                incident_id=pk,
                days=self.days,
                counts=daily,
                expected=found.expected[at],
                log_evidence=found.log_evidence[at],
                alarms=np.flatnonzero(alarms[at]).tolist(),
                baseline_days=len(baseline),
                uses_usage=used is not None,
            )
            for at, (pk, daily) in enumerate(counts.items())
        ]


def look(deployment: Deployment) -> None:
    alarmed = (stream for stream in _streams(deployment) if stream.is_alarmed)
    for batch in batches(alarmed, 200):
        with transaction.atomic():
            lock(deployment.pk)
            found = [(_signal(deployment, stream), stream) for stream in batch]
            services.raise_signals([signal for signal, stream in found if _is_news(signal, stream)])


def _streams(deployment: Deployment) -> Iterator[Stream]:
    """Give the streams of daily reports that could have alarmed lately, in batches."""
    report_history = ReportHistory(deployment)
    active = deployment.incidents.filter(
        voice_count__gte=surge.MIN_REPORTS,
        last_report_at__gte=clock.now() - timedelta(days=NEWS),
    )
    for channel in Channel.values:
        window = Window(report_history, channel)
        if not window.monitored[-NEWS:].any():
            continue
        whole = window.counts(None)
        if whole[None][-NEWS:].any():
            yield from window.streams(whole)
            for ids in batches(list(active.order_by("pk").values_list("pk", flat=True))):
                yield from window.streams(window.counts(ids))


def _is_news(signal: Signal, stream: Stream) -> bool:
    began = last = stream.alarms[-1]
    for alarm in reversed(stream.alarms):
        if began - alarm <= EPISODE:
            began = alarm
    earlier = Signal.objects.filter(
        kind=signal.kind, deployment=signal.deployment, facts__channel=stream.channel
    )
    if signal.incident:
        earlier = earlier.filter(incident__in=signal.incident.family())
    else:
        earlier = earlier.filter(incident=None)
    told = earlier.first()
    told_at = (date.fromisoformat(told.facts["day"]) - stream.days[0]).days if told else -1
    if told_at < max(began - EPISODE, 0):
        return True
    # The day after counts too, since a surge that begins late in a day shows its size only then.
    worst = stream.counts[min(began, told_at) : told_at + 2].max()
    return bool(last > told_at and stream.counts[last] >= ESCALATION * worst)


def _signal(deployment: Deployment, stream: Stream) -> Signal:
    """Build the signal for a stream's last alarm.

    It describes the run of days, up to the alarm, that is furthest above what was expected.
    """
    last = stream.alarms[-1]
    back = np.arange(last, last - EPISODE, -1)
    is_tested = ~np.isnan(stream.expected[back])
    seen = np.cumsum(stream.counts[back] * is_tested)
    expected = np.nancumsum(stream.expected[back])
    span = int(np.argmax(seen * np.log(seen / expected) - seen + expected))
    day = stream.days[last].isoformat()
    incident = Incident.objects.filter(pk=stream.incident_id or 0).first()
    return Signal(
        kind=Signal.Kind.SURGE,
        key=f"surge:{deployment.pk}:{stream.incident_id}:{stream.channel}:{day}",
        deployment=deployment,
        incident=incident.current() if incident else None,
        facts={
            "day": day,
            "days": span + 1,
            "reports": int(seen[span]),
            "expected": services.kept(expected[span]),
            "channel": stream.channel,
            "uses_usage": stream.uses_usage,
            "baseline_days": stream.baseline_days,
            "threshold": surge.THRESHOLD,
        },
        series=stream.series(),
    )
