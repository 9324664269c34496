"""The verdict on a fix, by the rate of its incident's reports before and after."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from django.db import models, transaction
from django.db.models import QuerySet

from core import clock
from core.actors import SYSTEM
from incidents.models import Correction, Corroboration, Fix, Incident, Report
from incidents.services import verdicts
from incidents.services.locking import for_triage
from monitoring.engine import fix as engine
from monitoring.models.signals import Signal
from monitoring.signals import services, usage
from monitoring.signals.voices import Channel, Voice, days_from, heard, listed_on

# The last look is nine weeks after the landing. The rest is room for a site that was down.
WATCHED = timedelta(weeks=16)


class Outcome(models.TextChoices):
    FELL = "fell", "Reports fell"
    NOT_HALVED = "not_halved", "Reports have not halved"
    TOO_EARLY = "too_early", "Too early to say"
    INCONCLUSIVE = "inconclusive", "Inconclusive"
    NO_BASELINE = "no_baseline", "Cannot be tested"


class Reliance(models.TextChoices):
    """What makes a verdict self-reported."""

    USAGE = "usage", "usage that the deployer sent"
    REPORTS = "reports", "reports that the deployer relayed or imported"
    MOVES = "moves", "earlier reports that were moved in after the fix was recorded"


def landed(incidents: QuerySet[Incident]) -> QuerySet[Incident]:
    found = incidents.filter(merged_into=None, fix__landing_recorded_at__isnull=False)
    return found.select_related("fix", "deployment").order_by("-fix__landing_recorded_at", "pk")


def given(incident: Incident) -> Signal | None:
    """The verdict on the present landing of the incident's fix. The first one stands."""
    return Signal.objects.filter(
        kind=Signal.Kind.FIX,
        incident__in=incident.family(),
        fix=incident.fix_id,
        raised_at__gt=models.F("fix__landing_recorded_at"),
    ).last()


def look(incident: Incident, voices: Sequence[Voice]) -> None:
    found = None if given(incident) else assess(incident, voices)
    if found is None or found.facts["outcome"] not in (Outcome.FELL, Outcome.NOT_HALVED):
        return
    with transaction.atomic():
        now = for_triage(SYSTEM, incident)
        fix = Fix.objects.filter(pk=now.fix_id or 0).first()
        if not fix or found.key != _key(now, fix):
            return  # merged, or rolled back, meanwhile
        services.raise_signals([found])
        if found.facts["outcome"] == Outcome.FELL and not found.facts["rests_on"]:
            kind = Corroboration.Kind.REPORTS_FELL
            verdicts.corroborate(actor=SYSTEM, incident=now, fix=fix, kind=kind)


def _key(incident: Incident, fix: Fix) -> str:
    return f"fix:{fix.pk}:{incident.pk}:{fix.landing_recorded_at}"


def assess(incident: Incident, voices: Sequence[Voice]) -> Signal | None:
    """How the verdict stands today, unsaved. `voices` are the deployment's."""
    fix = incident.fix
    if fix is None or fix.landing_recorded_at is None:
        return None
    # A day that is claimed afterwards could be chosen to suit a fall that came by itself.
    day = fix.landing_recorded_at.date()
    weeks = _complete_weeks(incident, day)
    before = days_from(day - timedelta(days=engine.DAYS), engine.DAYS)
    after = days_from(day + timedelta(days=1), 7 * weeks)
    days, ids = before + after, _report_ids(incident, fix)
    counted = [voice for voice in voices if voice.pk in ids and voice.is_fresh]
    daily = Counter(voice.harmed_on for voice in counted)
    counts = np.array([daily[item] for item in days])
    known = usage.known(incident.deployment, days)
    uses_usage = usage.covers(known, before) and usage.covers(known, after)
    exposure = usage.exposure(known, days) if uses_usage else np.ones(len(days))
    weighing = engine.weigh(counts, exposure)

    monitored = (day - listed_on(incident.deployment)).days
    decided = np.flatnonzero(weighing.fell | weighing.not_halved)
    if monitored < engine.DAYS:
        outcome, weeks = Outcome.NO_BASELINE, 0
    elif len(decided):
        weeks = int(decided[0]) + 1
        outcome = Outcome.FELL if weighing.fell[weeks - 1] else Outcome.NOT_HALVED
    else:
        outcome = Outcome.INCONCLUSIVE if weeks == engine.WEEKS else Outcome.TOO_EARLY
    used = set(days[: engine.DAYS + 7 * weeks])
    counted = [voice for voice in counted if voice.harmed_on in used]
    earlier = {voice.pk for voice in counted if voice.harmed_on < day}
    reliance = {
        Reliance.USAGE: uses_usage,
        Reliance.REPORTS: any(voice.channel != Channel.FIRST_HAND for voice in counted),
        Reliance.MOVES: bool(earlier & _moved_in(incident, fix)),
    }
    facts = {
        "outcome": outcome.value,
        "day": day.isoformat(),
        "is_backdated": fix.is_backdated,
        "monitored_days": max(monitored, 0),
        "weeks": weeks,
        "before": int(counts[engine.DAYS - 28 : engine.DAYS].sum()),
        "after": len(counted) - len(earlier),
        "was_falling": bool(weighing.was_falling),
        "dispersion": services.kept(float(weighing.dispersion)),
        "rests_on": [cause.value for cause, holds in reliance.items() if holds],
    }
    series: list[dict[str, Any]] = [
        {"day": days[at].isoformat(), "reports": int(counts[at : at + 7].sum())}
        for at in range(0, len(used), 7)
    ]
    for week, row in enumerate(series[engine.WEEKS :]):
        row["evidence"] = services.kept_evidence(weighing.for_fall[week])
        row["against"] = services.kept_evidence(weighing.against_halving[week])
    return Signal(
        kind=Signal.Kind.FIX,
        key=_key(incident, fix),
        deployment=incident.deployment,
        incident=incident,
        fix=fix,
        facts=facts,
        series=series,
    )


def _complete_weeks(incident: Incident, landed_on: date) -> int:
    """Weeks whose reports are all in, and grouped: a stalled encoder must not look like a fall."""
    ungrouped = incident.deployment.reports.filter(status=Report.Status.WAITING, erased_at=None)
    oldest = ungrouped.aggregate(at=models.Min("received_at"))["at"] or clock.now()
    return min(max(((oldest.date() - landed_on).days - 1 - engine.DELAY) // 7, 0), engine.WEEKS)


def _corrections(fix: Fix) -> QuerySet[Correction]:
    return fix.deployment.corrections.filter(made_at__gt=fix.recorded_at, undone_at=None)


def _report_ids(incident: Incident, fix: Fix) -> set[int]:
    """Also those that were moved out, and those that then joined what was split off."""
    evidence = verdicts.evidence_on(incident)
    ever = dict(evidence.values_list("report", "is_overruled"))
    family = set(incident.family())
    offshoots = [
        split.target.current().pk
        for split in _corrections(fix).filter(kind=Correction.Kind.SPLIT)
        if any(origin in family and ever.get(pk) is False for pk, origin in split.origins)
    ]
    followers = Report.objects.filter(incident__in=offshoots, received_at__gte=fix.recorded_at)
    return {pk for pk in (*ever, *followers.values_list("pk", flat=True)) if not ever.get(pk)}


def _moved_in(incident: Incident, fix: Fix) -> set[int]:
    """Old reports from elsewhere would swell the count before the fix, and so buy a fall."""
    inward = _corrections(fix).filter(target__in=incident.family())
    return {pk for origins in inward.values_list("origins", flat=True) for pk, _ in origins}


def look_at_all() -> None:
    recent = Incident.objects.filter(fix__landing_recorded_at__gte=clock.now() - WATCHED)
    by_deployment: dict[int, list[Incident]] = {}
    for incident in landed(recent):
        by_deployment.setdefault(incident.deployment_id, []).append(incident)
    for deployment_id, incidents in by_deployment.items():
        voices = heard(Report.objects.filter(deployment=deployment_id))
        for incident in incidents:
            look(incident, voices)
