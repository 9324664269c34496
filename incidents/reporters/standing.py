"""Which of the decisions on an incident speak for one report in it."""

from dataclasses import dataclass

from django.db.models import Max, Min

from core.models import Entry
from incidents.fixes.events import BY_STATE
from incidents.models import Incident, Report
from incidents.models.incidents import ReportReview
from incidents.states import State


@dataclass(frozen=True)
class Standing:
    state: str  # as far as it holds for this report
    is_seen: bool  # a person has looked at the incident since this report came
    follows_dismissal: bool  # it joined a dismissed incident, and nobody has looked at it


def standing(report: Report, incident: Incident) -> Standing:
    """Work out the state that a reporter is shown for their incident.

    A failed fix is told to everyone. A judgement that ends the matter is not inherited.
    """
    is_seen, state = ReportReview.objects.filter(report=report).exists(), incident.state
    if state in (State.TRIAGED, State.DISMISSED) and not is_seen:
        state = State.NEW
    elif state in (State.VERIFIED, State.UNVERIFIED) and not _took_part(report, incident):
        state = State.FIX_LANDED
    return Standing(state, is_seen, bool(incident.dismissal) and not is_seen)


def _took_part(report: Report, incident: Incident) -> bool:
    """Whether the reporter has answered, or was among those asked when the verdict was reached."""
    row = report.evidence.filter(fix=incident.fix_id).first()
    if row is None or row.worked is not None:
        return row is not None
    enrolled = Entry.objects.filter(model="incidents.evidence", record_id=row.pk)
    reached = Entry.objects.filter(
        model="incidents.incident",
        record_id__in=incident.family(),
        kind=BY_STATE[incident.state],
        event__data__fix=incident.fix_id,
    )
    first, last = (
        enrolled.aggregate(pk=Min("event"))["pk"],
        reached.aggregate(pk=Max("event"))["pk"],
    )
    return bool(first and last and first < last)
