"""The events of signals and usage."""

from core.log.kinds import Data, EventKind
from monitoring.models.signals import Signal


def _raised(data: Data) -> str:
    from monitoring.signals.fixes import Outcome  # that module imports this one

    if data["kind"] == Signal.Kind.SURGE:
        return "Signalled a surge in its reports."
    mark = " (self-reported)" if data["rests_on"] else ""
    return f"Gave the verdict on the fix: {Outcome(data['outcome']).label.lower()}{mark}."


BATCH_CLOSED = EventKind("batch.closed")
SIGNAL_ACKNOWLEDGED = EventKind("signal.acknowledged", "Acknowledged signal {signal}.")
SIGNAL_DISMISSED = EventKind("signal.dismissed", "Dismissed signal {signal}.")
SIGNAL_RAISED = EventKind("signal.raised", _raised, webhook=True)
USAGE_RECORDED = EventKind("usage.recorded")
