"""The verdict on a fix, by the rate of its incident's reports before and after."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby
from typing import Any

import numpy as np
from django.db import models, transaction
from django.db.models import Count, Q, QuerySet

from core import clock
from core.actors import SYSTEM
from core.db.batches import batches
from incidents.fixes import verdicts
from incidents.fixes.recurrence import Carriers
from incidents.models import Correction, Corroboration, Fix, Incident, Report
from incidents.reports.locking import for_triage
from monitoring.engine import fix as engine
from monitoring.models.signals import Signal
from monitoring.signals import services, usage
from monitoring.signals.voices import FRESH, HARMED_ON, Channel, ReportHistory, days_from
from supplychain.models import Deployment
from supplychain.registry.attribution import Basis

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
    MOVES = "moves", "earlier reports that a person moved into or out of the incident"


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


def look(incident: Incident, report_history: ReportHistory) -> None:
    found = None if given(incident) else assess(incident, report_history)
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


def assess(incident: Incident, report_history: ReportHistory) -> Signal | None:
    """How the verdict stands today, unsaved."""
    fix = incident.fix
    if fix is None or fix.landing_recorded_at is None:
        return None
    # A day that is claimed afterwards could be chosen to suit a fall that came by itself.
    day = fix.landing_recorded_at.date()
    weeks = _complete_weeks(incident, day)
    before = days_from(day - timedelta(days=engine.DAYS), engine.DAYS)
    after = days_from(day + timedelta(days=1), 7 * weeks)
    days = before + after
    voices = report_history.voices(_reports(incident, fix)).filter(FRESH)
    daily = _by_day(voices)
    counts = np.array([daily[item] for item in days])
    known = usage.known(incident.deployment, days)
    uses_usage = usage.covers(known, before) and usage.covers(known, after)
    exposure = usage.exposure(known, days) if uses_usage else np.ones(len(days))
    weighing = engine.weigh(counts, exposure)

    monitored = (day - report_history.listed_on).days
    # A report on a version that lacks the fix cannot tell against it. Nor can leaving such reports
    # out make a fall, or a fix that few have installed would seem to work.
    older = _by_day(_on_older_versions(voices, fix))
    fewer = counts - np.array([older[item] * (item > day) for item in days])
    telling = engine.weigh(fewer, exposure) if (fewer != counts).any() else weighing
    decided = np.flatnonzero(weighing.fell | telling.not_halved)
    if monitored < engine.DAYS:
        outcome, weeks = Outcome.NO_BASELINE, 0
    elif len(decided):
        weeks = int(decided[0]) + 1
        outcome = Outcome.FELL if weighing.fell[weeks - 1] else Outcome.NOT_HALVED
    else:
        outcome = Outcome.INCONCLUSIVE if weeks == engine.WEEKS else Outcome.TOO_EARLY
    used = days[: engine.DAYS + 7 * weeks]

    def falls_without_moves() -> bool:
        """Whether the rate still falls once people's moves of reports are left out.

        Reports moved in swell the count before the fix. Those moved out draw later ones off.
        """
        inside = voices.filter(incident=incident)
        unmoved = _by_day(inside)
        for ids in batches(sorted(_moved_in(incident))):
            unmoved -= _by_day(inside.filter(pk__in=ids))
        own = np.array([*(unmoved[item] for item in before), *counts[engine.DAYS :]])
        return bool(engine.weigh(own, exposure).fell.any())

    reliance = {
        Reliance.USAGE: uses_usage,
        Reliance.REPORTS: bool(_by_day(voices.exclude(channel=Channel.FIRST_HAND)).keys() & used),
        Reliance.MOVES: outcome == Outcome.FELL and not falls_without_moves(),
    }
    facts = {
        "outcome": outcome.value,
        "day": day.isoformat(),
        "is_backdated": fix.is_backdated,
        "monitored_days": max(monitored, 0),
        "weeks": weeks,
        "before": int(counts[engine.DAYS - 28 : engine.DAYS].sum()),
        "after": int(counts[engine.DAYS : len(used)].sum()),
        "on_older_versions": int((counts - fewer)[: len(used)].sum()),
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
        row["against"] = services.kept_evidence(telling.against_halving[week])
    return Signal(
        kind=Signal.Kind.FIX,
        key=_key(incident, fix),
        deployment=incident.deployment,
        incident=incident,
        fix=fix,
        facts=facts,
        series=series,
    )


def _on_older_versions(voices: QuerySet[Report], fix: Fix) -> QuerySet[Report]:
    carriers, releases = Carriers(fix), fix.deployment.releases.in_bulk()
    later = voices.filter(received_at__gt=fix.landing_recorded_at).exclude(version="")
    said = later.values_list("version", "release", "attribution").distinct()
    older = [
        version
        for version, pk, basis in said
        if carriers.include_version(version, releases.get(pk) if basis == Basis.VERSION else None)
        is False
    ]
    return later.filter(version__in=older)


def _complete_weeks(incident: Incident, landed_on: date) -> int:
    """Weeks whose reports are all in, and grouped: a stalled encoder must not look like a fall."""
    ungrouped = incident.deployment.reports.filter(status=Report.Status.WAITING, erased_at=None)
    oldest = ungrouped.aggregate(at=models.Min("received_at"))["at"] or clock.now()
    return min(max(((oldest.date() - landed_on).days - 1 - engine.DELAY) // 7, 0), engine.WEEKS)


def _by_day(voices: QuerySet[Report]) -> Counter[date]:
    return Counter(dict(voices.annotate(day=HARMED_ON).values_list("day").annotate(Count("pk"))))


def _reports(incident: Incident, fix: Fix) -> QuerySet[Report]:
    """Find the reports by which a fix is judged.

    Also those that were moved out, and those that then joined what was split off.
    """
    evidence = verdicts.evidence_on(incident)
    standing = evidence.filter(is_overruled=False).values("report")
    followers = Q(incident__in=set(_offshoots(incident, fix)), received_at__gte=fix.recorded_at)
    found = Report.objects.filter(Q(pk__in=standing) | followers)
    return found.exclude(pk__in=evidence.filter(is_overruled=True).values("report"))


def _offshoots(incident: Incident, fix: Fix) -> Iterator[int]:
    family = set(incident.family())
    standing = verdicts.evidence_on(incident).filter(is_overruled=False)
    splits = fix.deployment.corrections.filter(
        kind=Correction.Kind.SPLIT, made_at__gt=fix.recorded_at, undone_at=None
    )
    for split in splits.iterator(100):
        left = (pk for pk, origin in split.origins if origin in family)
        if any(standing.filter(report__in=ids).exists() for ids in batches(left)):
            yield split.target.current().pk


def _moved_in(incident: Incident) -> set[int]:
    """Find the ids of reports that people moved into an incident.

    Also by a move that was undone, since later moves may have kept its reports here.
    """
    inward = Correction.objects.filter(target__in=incident.family())
    return {pk for origins in inward.values_list("origins", flat=True) for pk, _ in origins}


def look_at_all() -> None:
    recent = Incident.objects.filter(fix__landing_recorded_at__gte=clock.now() - WATCHED)
    owed = list(landed(recent).order_by("deployment", "pk").values_list("deployment", "pk"))
    for deployment_id, rows in groupby(owed, key=lambda row: row[0]):
        report_history = ReportHistory(Deployment.objects.get(pk=deployment_id))
        for ids in batches(pk for _, pk in rows):
            for incident in landed(Incident.objects.filter(pk__in=ids)):
                look(incident, report_history)
