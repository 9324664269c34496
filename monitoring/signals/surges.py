"""The surge test on a deployment and on its incidents, replayed from their reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
from django.db import transaction

from core import clock
from incidents.models import Incident
from monitoring.engine import surge
from monitoring.engine.logspace import Floats
from monitoring.models.signals import Signal
from monitoring.signals import services, usage
from monitoring.signals.voices import Channel, Voice, days_from, heard, monitored
from supplychain.models import Deployment
from supplychain.services import lock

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


def streams(
    deployment: Deployment,
    voices: Sequence[Voice],
    channel: str,
    incident_ids: Sequence[int | None],
    *,
    ignore_usage: bool = False,
) -> list[Stream]:
    length = surge.BASELINE_FROM + SHOWN
    days = days_from(clock.today() - timedelta(days=length - 1), length)
    counts = {pk: np.zeros(length) for pk in incident_ids}
    for voice in voices:
        if voice.channel == channel and days[0] <= voice.day <= days[-1]:
            for pk in {None, voice.incident_id} & counts.keys():
                counts[pk][(voice.day - days[0]).days] += 1
    listening = monitored(deployment, channel, voices)
    exposure = np.array([day in listening for day in days], float)
    known = {} if ignore_usage else usage.known(deployment, days)
    uses_usage = usage.covers(known, [d for d in days[-surge.BASELINE_FROM :] if d in listening])
    if uses_usage:
        exposure *= usage.exposure(known, days)
    found = surge.watch(np.array(list(counts.values())), exposure)
    baseline = len(surge.baseline_days(exposure, length - 1))
    return [
        Stream(channel, pk, days, *figures, np.flatnonzero(alarms).tolist(), baseline, uses_usage)
        for pk, alarms, *figures in zip(counts, found.alarms, counts.values(), *found, strict=True)
    ]


def look(deployment: Deployment) -> None:
    voices, alarmed = heard(deployment.reports.all()), []
    for channel in Channel.values:
        lately = [
            voice.incident_id
            for voice in voices
            if voice.channel == channel and (clock.today() - voice.day).days < NEWS
        ]
        if lately:
            alarmed += [
                stream
                for stream in streams(deployment, voices, channel, [None, *{*lately} - {None}])
                if stream.is_alarmed
            ]
    if alarmed:
        with transaction.atomic():
            lock(deployment.pk)
            found = [_signal(deployment, stream) for stream in alarmed]
            new = [s for s, stream in zip(found, alarmed, strict=True) if _is_news(s, stream)]
            services.raise_signals(new)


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
    """It tells of the run of days, up to the alarm, that is furthest above what was expected."""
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
