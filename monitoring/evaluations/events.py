"""The events of evaluations and retests."""

from core.log.kinds import Data, EventKind
from monitoring.models.evaluations import Retest


def _retested(data: Data) -> str:
    outcome, weight = Retest.Outcome(data["outcome"]), Retest.Weight(data["weight"])
    return f"Recorded a retest. {outcome.label}. {weight.label}."


EVALUATION_PUBLISHED = EventKind("evaluation.published")
EVALUATION_RECORDED = EventKind("evaluation.recorded")
EVALUATION_RETRACTED = EventKind("evaluation.retracted")
INCIDENT_RETESTED = EventKind("incident.retested", _retested)
PROTOCOL_LOGGED = EventKind("protocol.logged")
PROTOCOL_PUBLISHED = EventKind("protocol.published")
