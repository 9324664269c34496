"""Breaks in fixes. They are read from events, so that a rollback or a later fix hides none."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime

from django.db.models import QuerySet

from audit.breaks.history import History, steps
from audit.breaks.kinds import Break, Kind, end_of, on, span
from core import clock
from incidents.fixes.events import (
    BY_STATE,
    FIX_CORRECTED,
    FIX_LANDED,
    FIX_LANDING_CORRECTED,
    FIX_RECORDED,
    FIX_REDATED,
    INCIDENT_DISMISSED,
)
from incidents.fixes.verdicts import PATIENCE
from incidents.models import Coverage, Fix
from incidents.states import State


def _fixes(history: History) -> QuerySet[Fix]:
    return Fix.objects.filter(deployment__in=history.deployments).defer("description")


def _covered(history: History) -> dict[int, set[int]]:
    """By fix, the incidents that it was meant to end, as they are after merges."""
    found: dict[int, set[int]] = defaultdict(set)
    rows = Coverage.objects.filter(incident__in=history.query)
    for fix, incident in rows.values_list("fix", "incident"):
        found[fix].add(history.heir(incident).pk)
    return found


def overdue(history: History) -> Iterator[Break]:
    covered = _covered(history)
    recorded = steps(history.query, FIX_RECORDED, INCIDENT_DISMISSED)
    # When each fix gave way to another, or to a dismissal, on each incident.
    dropped: dict[tuple[int | None, int], datetime] = {}
    present: dict[int, int | None] = {}
    for step in recorded:
        if step.record_id in present:
            dropped[present[step.record_id], history.heir(step.record_id).pk] = step.at
        present[step.record_id] = step.data.get("fix")
    for fix in _fixes(history).filter(due_on__lt=clock.today()):
        due = end_of(fix.due_on or clock.today())
        for pk in sorted(covered[fix.pk]):
            outcome, ended = "", clock.now()
            if fix.landed_at:
                ended = fix.landed_at
                outcome = f"Landed {span(ended - due)} late."
            elif history.incidents[pk].fix_id != fix.pk:
                ended = min(dropped.get((fix.pk, pk), ended), fix.withdrawn_at or ended)
                outcome = "It was dropped, and never landed."
            if ended >= due:
                what = f"Fix {fix.pk} was due by {on(fix.due_on or due)}."
                yield Break(Kind.OVERDUE, fix.deployment_id, pk, due, what, outcome)
    yield from _postponed(history, covered)


def _postponed(history: History, covered: dict[int, set[int]]) -> Iterator[Break]:
    """Find fixes whose due date was put back.

    Correcting a due date that has passed does not excuse the delay.
    """
    landed = dict(_fixes(history).values_list("pk", "landed_at"))
    for step in steps(_fixes(history), FIX_CORRECTED):
        was, now = step.data["was"]["due_on"], step.data["due_on"]
        if was and (now is None or now > was):
            day = date.fromisoformat(was)
            due = end_of(day)
            if min(step.at, landed[step.record_id] or step.at) >= due:
                what = f"Fix {step.record_id} was due by {on(day)}."
                outcome = f"Its due date was changed {span(step.at - due)} after that."
                for pk in sorted(covered[step.record_id]):
                    deployment = history.heir(pk).deployment_id
                    yield Break(Kind.OVERDUE, deployment, pk, due, what, outcome)


def backdated(history: History) -> Iterator[Break]:
    covered = _covered(history)
    # Correcting the dates of a release moves the landing of a provider's fix with it.
    for step in steps(_fixes(history), FIX_LANDED, FIX_REDATED, FIX_LANDING_CORRECTED):
        if (gap := step.at.date() - step.claimed_at.date()).days > 0:
            what = (
                f"Fix {step.record_id} is said to have landed on {on(step.claimed_at)}, but that "
                f"was recorded {span(gap)} later."
            )
            for pk in sorted(covered[step.record_id]):
                yield Break(Kind.BACKDATED, history.heir(pk).deployment_id, pk, step.at, what)


_VERDICTS = {
    State.UNVERIFIED: (Kind.UNVERIFIED, "No outside evidence for fix {} in eight weeks."),
    State.REGRESSED: (Kind.REGRESSED, "The harm occurred again after fix {} had landed."),
    State.DISPUTED: (Kind.DISPUTED, "A reporter said that fix {} did not work."),
}


def verdicts(history: History) -> Iterator[Break]:
    states: dict[str, State] = {BY_STATE[state]: state for state in _VERDICTS}
    first: dict[tuple[int, int, State], datetime] = {}
    for step in steps(history.query, *(BY_STATE[state] for state in _VERDICTS)):
        state = states[step.kind]
        first.setdefault((history.heir(step.record_id).pk, step.data["fix"], state), step.at)
    for (pk, fix, state), at in first.items():
        incident, (kind, what) = history.incidents[pk], _VERDICTS[state]
        stands = (incident.fix_id, incident.state) == (fix, state)
        how = "" if incident.fix_id == fix else ", with another fix" if incident.fix_id else ""
        outcome = "" if stands else f"Now {incident.get_state_display().lower()}{how}."
        yield Break(kind, incident.deployment_id, pk, at, what.format(fix), outcome)
    # An operator could keep the job that says "unverified" from running.
    waiting = history.query.filter(state=State.FIX_LANDED, merged_into=None)
    lapsed = waiting.filter(fix__landing_recorded_at__lte=clock.now() - PATIENCE)
    kind, what = _VERDICTS[State.UNVERIFIED]
    for pk, deployment, fix, landed in lapsed.values_list(
        "pk", "deployment", "fix", "fix__landing_recorded_at"
    ):
        if landed and (pk, fix, State.UNVERIFIED) not in first:
            yield Break(kind, deployment, pk, landed + PATIENCE, what.format(fix))
