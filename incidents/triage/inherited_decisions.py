"""Carrying decisions along with the reports that a person merges, splits or moves.

Regrouping says which reports belong together. It never says that a harm is less grave, closed,
nobody's or mended, so the incident that takes the reports takes those decisions too.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import Max

from core.accounts.selectors import triagers
from core.actors import Actor
from core.log import events
from core.log.kinds import EventKind
from incidents import states
from incidents.choices import Severity
from incidents.fixes.events import INCIDENT_REOPENED, INCIDENT_STATE_CARRIED
from incidents.models import Incident
from incidents.models.incidents import ReportReview
from incidents.publishing.events import INCIDENT_UNPUBLISHED
from incidents.reports import counts
from incidents.states import State
from incidents.triage.events import INCIDENT_TRIAGE_CARRIED, PUBLICATION_CARRIED

# What can be carried: its aspect, and its fields. `Correction.inherited` goes by these names.
PARTS = {
    "state": ("state", Incident.aspects["state"]),
    "publication": ("publication", ("publication_id",)),
    "severity": ("triage", ("severity",)),
    "assignee": ("triage", ("assignee_id",)),
    "domain": ("triage", ("domain",)),
}
Values = dict[str, list[Any]]  # by part
Changes = dict[str, list[list[Any]]]  # by part, the old values and the new


def values_of(incident: Incident) -> Values:
    return {part: [getattr(incident, name) for name in names] for part, (_, names) in PARTS.items()}


def assign(incident: Incident, values: Values) -> Changes:
    """Change the object alone. `log` stores it."""
    old = values_of(incident)
    for part, own in values.items():
        for name, value in zip(PARTS[part][1], own, strict=True):
            setattr(incident, name, value)
    return {part: [old[part], new] for part, new in values.items() if new != old[part]}


def carried(target: Incident, whole: Sequence[Incident], partly: Sequence[Incident] = ()) -> Values:
    """What the target must have, once `whole` and some reports of `partly` have joined it."""
    everyone = [target, *whole]
    levels = [item.level if target.severity else item.severity for item in whole]
    owners = [item for item in (*everyone, *partly) if _can_be_assigned(item)]
    owner = max(
        owners, key=lambda item: (item in everyone, item.is_open, item.level), default=target
    )
    page = max(
        everyone, key=lambda item: 1 + item.publication.by_operator if item.publication else 0
    )
    return {
        "state": _state(target, whole, partly),
        "publication": [page.publication_id],
        "severity": [gravest(target, levels)],
        "assignee": [owner.assignee_id],
        "domain": [next((item.domain for item in everyone if item.domain), None)],
    }


def _can_be_assigned(incident: Incident) -> bool:
    if incident.assignee_id is None:
        return False
    return triagers(incident.deployment.deployer).filter(pk=incident.assignee_id).exists()


def gravest(incident: Incident, levels: Sequence[int | None] = ()) -> int | None:
    """The gravest of its own severity, these levels and the ratings of its reports.

    An incident with no severity takes none that is below a report which nobody has rated.
    """
    rated = ReportReview.objects.filter(report__incident=incident).aggregate(top=Max("severity"))
    found = max(filter(None, [incident.severity, rated["top"], *levels]), default=None)
    if found and not incident.severity and found < counts.gravest_unrated(incident):
        return None
    return found


def _state(target: Incident, whole: Sequence[Incident], partly: Sequence[Incident]) -> list[Any]:
    """Choose the state, dismissal and fix that the target takes.

    Of several fixes it takes one that failed, else one that is owed, else the newest.
    """
    everyone = [target, *whole]
    state, dismissal, fix_id = values_of(target)["state"]
    if with_fix := [item for item in everyone if item.fix_id]:
        donor = max(with_fix, key=lambda i: (i.state in states.FAILED, i.is_open, i.fix_id or 0))
        if donor is not target:
            state, dismissal, fix_id = states.take_over(state, donor.state), "", donor.fix_id
        # A fix that looks fine can take in duplicates that nobody has judged, if none is graver.
        bar = max(donor.level, Severity.MODERATE)
        is_owed = any(i.is_open and (i.state != State.NEW or i.level > bar) for i in everyone)
    else:
        is_owed = any(item.is_open for item in everyone)
    is_owed |= any(item.is_open and item.state != State.NEW for item in partly)
    if is_owed and state not in states.OPEN:
        state, dismissal = states.check(state, State.TRIAGED), ""
    return [state, dismissal, fix_id]


def log(actor: Actor, incident: Incident, before: Values) -> None:
    """Store and log how the incident now differs from `before`."""
    now = values_of(incident)
    parts = [part for part in PARTS if now[part] != before[part]]
    if "state" in parts:
        is_reopened = (before["state"][0], incident.state) == (State.DISMISSED, State.TRIAGED)
        kind: EventKind = INCIDENT_REOPENED if is_reopened else INCIDENT_STATE_CARRIED
        data = {"state": incident.state, "fix": incident.fix_id}
        events.save(actor, kind, incident, "state", data=data)
    if "publication" in parts:
        kind = PUBLICATION_CARRIED if incident.publication_id else INCIDENT_UNPUBLISHED
        events.save(actor, kind, incident, "publication")
    if decided := {part: now[part][0] for part in parts if PARTS[part][0] == "triage"}:
        events.save(actor, INCIDENT_TRIAGE_CARRIED, incident, "triage", data=decided)
