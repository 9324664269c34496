"""How far incidents got round the loop, and how long each part took."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import models
from django.db.models import Exists, F, Min, OuterRef, Q, QuerySet, Subquery

from analytics.statistics import Waits
from core import clock
from core.models import Entry
from incidents import states
from incidents.fixes.events import INCIDENT_VERIFIED
from incidents.models import Corroboration, Coverage, Evidence, Fix, Incident, Report
from incidents.states import State


class Outcome(models.TextChoices):
    HELD = "held", "Held: verified"
    FAILED = "failed", "Failed: disputed or regressed"
    NO_EVIDENCE = "no_evidence", "No evidence"
    TOO_EARLY = "too_early", "Too early to say"


@dataclass(frozen=True)
class Journey:
    """The way of one incident from its first report to its verdict.

    Its times are those recorded, never those claimed.
    """

    incident: int
    state: str
    reported_at: datetime
    owed_since: datetime | None
    answered_at: datetime | None
    fixed_at: datetime | None  # when a fix landed that has not failed since
    verified_at: datetime | None

    @property
    def is_only_counted(self) -> bool:
        return self.state == State.NEW and self.owed_since is None

    @property
    def answer_owed_at(self) -> datetime:
        """When it became a task, unless the team had taken it up by then."""
        if self.owed_since is None or (self.answered_at and self.answered_at < self.owed_since):
            return self.reported_at
        return max(self.reported_at, self.owed_since)


def journeys(reports: QuerySet[Report]) -> list[Journey]:
    """Give a journey for each incident of these reports, starting at the first of them."""
    first = dict(
        reports.exclude(incident=None).values_list("incident").annotate(Min("received_at"))
    )
    verifications = Entry.objects.filter(
        model="incidents.incident", record_id=OuterRef("pk"), kind=INCIDENT_VERIFIED
    )
    rows = (
        Incident.objects.filter(pk__in=reports.values("incident"))
        .annotate(
            verified_at=Subquery(verifications.order_by("-pk").values("event__recorded_at")[:1])
        )
        .order_by("pk")
        .values_list(
            "pk", "state", "owed_since", "answered_at", "fix__landing_recorded_at", "verified_at"
        )
    )
    return [
        Journey(
            incident=pk,
            state=state,
            reported_at=first[pk],
            owed_since=owed_since,
            answered_at=answered_at,
            fixed_at=None if state in states.OPEN else landed_at,
            verified_at=verified_at if state == State.VERIFIED else None,
        )
        for pk, state, owed_since, answered_at, landed_at, verified_at in rows
        if pk in first
    ]


def days(start: datetime, end: datetime) -> float:
    return round(max((end - start) / timedelta(days=1), 0), 1)


def waits(spans: Iterable[tuple[datetime, datetime | None]]) -> Waits:
    """Measure the time from each start to its end, or until now if it has none."""
    found, now = Waits(), clock.now()
    for start, end in spans:
        (found.ended if end else found.running).append(days(start, end or now))
    return found


def times(travelled: list[Journey]) -> dict[str, Waits]:
    """Measure how long the journeys waited at each step.

    A dismissal is an answer, and ends the wait for a fix. What is only counted waits for nothing.
    """
    travelled = [item for item in travelled if not item.is_only_counted]
    standing = [item for item in travelled if item.state != State.DISMISSED]
    return {
        "answer": waits((item.answer_owed_at, item.answered_at) for item in travelled),
        "fix": waits((item.reported_at, item.fixed_at) for item in standing),
        "verify": waits((item.reported_at, item.verified_at) for item in standing),
    }


def fixes_for(reports: QuerySet[Report]) -> QuerySet[Fix]:
    """Every fix that was meant for these reports, also before they were merged or moved."""
    covering = Coverage.objects.filter(incident__in=reports.values("incident")).values("fix")
    weighed = Evidence.objects.filter(report__in=reports).values("fix")
    return Fix.objects.filter(Q(pk__in=covering) | Q(pk__in=weighed))


def outcomes(fixes: QuerySet[Fix]) -> dict[int, Outcome]:
    """Count what became of landed fixes. A failure still counts once replaced or rolled back."""
    against = Q(worked=False) | Q(recurrence=Evidence.Recurrence.YES)
    current = Incident.objects.filter(fix=OuterRef("pk"), merged_into=None)
    rows = fixes.annotate(
        failed=Exists(Evidence.objects.filter(against, fix=OuterRef("pk"), is_overruled=False)),
        held=Exists(current.filter(state=State.VERIFIED)),
        waiting=Exists(current.filter(state=State.FIX_LANDED)),
    ).filter(Q(failed=True) | Q(landed_at__isnull=False))
    order = (Outcome.FAILED, Outcome.HELD, Outcome.TOO_EARLY, Outcome.NO_EVIDENCE)
    return {
        pk: order[[*facts, True].index(True)]
        for pk, *facts in rows.values_list("pk", "failed", "held", "waiting")
    }


def decided(fixes: QuerySet[Fix]) -> Counter[Outcome]:
    return Counter(item for item in outcomes(fixes).values() if item != Outcome.TOO_EARLY)


def evidence(fixes: QuerySet[Fix]) -> dict[int, list[str]]:
    """For each fix that held, the kinds of evidence that it did."""
    confirmed = Evidence.objects.filter(
        fix__in=fixes, worked=True, can_confirm=True, is_overruled=False
    )
    corroborated = Corroboration.objects.filter(
        fix__in=fixes, landing_recorded_at=F("fix__landing_recorded_at")
    )
    kinds = defaultdict(set)
    for pk in confirmed.values_list("fix", flat=True).distinct():
        kinds[pk].add("reporters confirmed")
    for pk, kind in corroborated.values_list("fix", "kind"):
        kinds[pk].add(str(Corroboration.Kind(kind).label))
    return {pk: sorted(kinds[pk]) for pk, item in outcomes(fixes).items() if item == Outcome.HELD}


def grounds(fixes: QuerySet[Fix]) -> dict[str, int]:
    """How many of the fixes that held have each kind of evidence, the commonest first."""
    return dict(Counter(kind for own in evidence(fixes).values() for kind in own).most_common())
