"""The events of the safety list. They never name a flag, which tells of the person."""

from core.log.kinds import Data, EventKind

_VERDICTS = {
    "danger": "Judged report {report} a danger.",
    "no_danger": "Judged report {report} no danger.",
    "waiting": "Took back the judgement of report {report}, which waits on the safety list again.",
}


def _judged(data: Data) -> str:
    return _VERDICTS[data["verdict"]].format(**data)


SAFETY_DISOWNED = EventKind("safety.disowned")
SAFETY_JUDGED = EventKind("safety.judged", _judged, inside_only=True)
SAFETY_OWNED = EventKind(
    "safety.owned", "Changed who owns the danger in report {report}.", inside_only=True
)
