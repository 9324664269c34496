"""Incidents that were merged or downgraded just before a deadline."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Min

from audit.breaks.history import History, Step, steps
from audit.breaks.kinds import Break, Kind, end_of, span
from incidents.choices import Severity
from incidents.fixes.events import INCIDENT_DISMISSED, INCIDENT_TRIAGED
from incidents.models import Coverage, Report
from incidents.models.referrals import Referral
from monitoring.deadlines import selectors as legal

MAX_NEAR_WINDOW = timedelta(days=3)
ANSWER = "an answer"
# A triage is itself the answer, and its event is written a moment after `answered_at`.
MOMENT = timedelta(minutes=1)


@dataclass(frozen=True)
class Deadline:
    name: str
    start: datetime
    due: datetime
    met: datetime | None

    def is_near(self, moment: datetime) -> bool:
        """Whether an answer is owed and in the last quarter of its time: three days at most."""
        window = min((self.due - self.start) / 4, MAX_NEAR_WINDOW)
        is_owed = self.met is None or moment < self.met + MOMENT
        return is_owed and self.due - window <= moment <= self.due


def _deadlines(history: History) -> dict[int, list[Deadline]]:
    found: dict[int, list[Deadline]] = defaultdict(list)
    for pk, item in history.incidents.items():
        if filed := item.owed_since:
            due = history.answer_due(item.deployment_id, filed)
            found[pk].append(Deadline(ANSWER, filed, due, item.answered_at))
    covered = Coverage.objects.filter(incident__in=history.query).select_related("fix")
    for row in covered:
        if (fix := row.fix).due_on:
            terms = (fix.recorded_at, end_of(fix.due_on), fix.landing_recorded_at)
            found[row.incident_id].append(Deadline(f"fix {fix.pk}", *terms))
    for referral in Referral.objects.filter(incident__in=history.query):
        terms = (referral.referred_at, end_of(referral.due_on), referral.answered_at)
        found[referral.incident_id].append(Deadline("the provider's answer", *terms))
    for clock in legal.binding(history.viewer).filter(mark__incident__in=history.query):
        if clock.due_at:
            terms = (clock.starts_at, clock.due_at, clock.filing_recorded_at or clock.stopped_at)
            found[clock.mark.incident_id].append(Deadline(f"“{clock.name}”", *terms))
    return found


def _downgrades(history: History) -> Iterator[tuple[Step, str]]:
    """Find severities set below the last one, or if none, below the gravest report at the time."""
    reports = Report.objects.filter(incident__in=history.query).values("incident", "gravity")
    arrivals = defaultdict(list)
    for row in reports.annotate(first=Min("received_at")):
        arrivals[row["incident"]].append((row["gravity"], row["first"]))
    chosen: dict[int, int | None] = {}
    for step in steps(history.query, INCIDENT_TRIAGED):
        if "severity" in step.data:
            pk = step.record_id
            there = (level for level, at in arrivals[history.heir(pk).pk] if at <= step.at)
            gravest = max(there, default=Severity.LOW)
            before, after = chosen.get(pk) or gravest, step.data["severity"] or gravest
            chosen[pk] = step.data["severity"]
            if after < before:
                labels = (Severity(level).label.lower() for level in (before, after))
                yield step, "Downgraded from {} to {}".format(*labels)


def just_before_deadlines(history: History) -> Iterator[Break]:
    """Find merges, downgrades, dismissals and stopped clocks shortly before a deadline."""
    own = _deadlines(history)
    # A merged incident's deadlines run on in its heir.
    inherited: dict[int, list[Deadline]] = defaultdict(list)
    for pk, listed in own.items():
        if (heir := history.heir(pk).pk) != pk:
            inherited[heir] += [deadline for deadline in listed if deadline.name != ANSWER]
    acts = [
        *((s, f"Merged into #{s.data['merged'][str(s.record_id)]}") for s in history.merges),
        *_downgrades(history),
        *((step, "Dismissed") for step in steps(history.query, INCIDENT_DISMISSED)),
    ]
    for step, act in acts:
        pk = step.record_id
        near = [item for item in own.get(pk, []) + inherited[pk] if item.is_near(step.at)]
        if step.kind == INCIDENT_DISMISSED:  # that is an answer, and the reporter can contest it
            near = [item for item in near if item.name != ANSWER]
        if near:
            first = min(near, key=lambda item: item.due)
            what = f"{act}, {span(first.due - step.at)} before {first.name} was due."
            yield Break(Kind.BEFORE_DEADLINE, history.heir(pk).deployment_id, pk, step.at, what)
    for clock in legal.stopped(history.viewer).filter(mark__incident__in=history.query):
        pk, at, due = clock.mark.incident_id, clock.stopped_at, clock.due_at
        if at and due and Deadline("", clock.starts_at, due, None).is_near(at):
            what = f"The clock for “{clock.name}” was stopped {span(due - at)} before it was due."
            deployment = history.heir(pk).deployment_id
            yield Break(
                Kind.BEFORE_DEADLINE, deployment, pk, at, what, url=clock.get_absolute_url()
            )
