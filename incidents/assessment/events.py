"""The events of people's judgements of what reports are about."""

from django.template.defaultfilters import pluralize

from core.log.kinds import Data, EventKind, Mail
from incidents.models import Downgrade


def _reports(data: Data) -> str:
    return f"{data['count']:,} report{pluralize(data['count'])}"


def _downgraded(data: Data) -> str:
    how = ", going by the team's examples" if data["is_learnt"] else ""
    return f"Downgraded {_reports(data)} to “{Downgrade.To(data['to']).label}”{how}."


def _labelled(data: Data) -> str:
    themes = f", with the themes {', '.join(data['themes'])}" if data["themes"] else ""
    return f"Set the kind of {_reports(data)} to {data['kind']}{themes}."


DOWNGRADE_ENDED = EventKind(
    "downgrade.ended", lambda data: f"Ended the downgrade of {_reports(data)}."
)
DOWNGRADE_MADE = EventKind("downgrade.made", _downgraded, mail=Mail("report"))
LABEL_DROPPED = EventKind("label.dropped")
REPORTS_LABELLED = EventKind("reports.labelled", _labelled, inside_only=True)
SAFETY_HANDED_OVER = EventKind("safety.handed_over")
SAFETY_LISTED = EventKind("safety.listed", webhook=True)
