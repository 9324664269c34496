"""Which version of the standard of harm a decision on an incident cited."""

from dataclasses import dataclass

from core.models import Event
from incidents.fixes.events import INCIDENT_DISMISSED, INCIDENT_TRIAGED
from incidents.models import Incident
from incidents.states import State


@dataclass(frozen=True)
class Decision:
    is_dismissal: bool
    version: int | None  # None: the deployer had stated no standard


def last_decision(incident: Incident) -> Decision | None:
    """Find in the log an incident's dismissal while that stands, or else its last triage."""
    is_dismissal = incident.state == State.DISMISSED
    event = Event.objects.filter(
        entries__kind=INCIDENT_DISMISSED if is_dismissal else INCIDENT_TRIAGED,
        entries__model="incidents.incident",
        entries__record_id=incident.pk,
    ).last()
    return Decision(is_dismissal, event.data.get("standard")) if event else None
