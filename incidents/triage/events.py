"""The events of triage, corrections and the dialogue with reporters."""

from core.log.kinds import Data, EventKind, Mail
from incidents.choices import RemedyKind
from incidents.fixes.events import decisions
from incidents.models import Correction


def _remedy(data: Data) -> str:
    return f"Recorded a remedy for report {data['report']}: {RemedyKind(data['kind']).label}."


def _ruling(data: Data) -> str:
    what = "downgrade" if "downgrade" in data else "dismissal"
    return "Ruled for the reporter." if data["upheld"] else f"Ruled that the {what} stands."


CONTEST_RULED = EventKind(
    "contest.ruled",
    _ruling,
    by_operator=True,
    mail=Mail("report"),
)

CORRECTION_MENDED = EventKind("correction.mended")
CORRECTION_MERGE = EventKind("correction.merge", mail=Mail("report", only_if_decided=True))
CORRECTION_MOVE = EventKind("correction.move", mail=Mail("report", only_if_decided=True))
CORRECTION_SPLIT = EventKind("correction.split")
CORRECTION_UNDONE = EventKind("correction.undone")

DISMISSAL_CONTESTED = EventKind("dismissal.contested", "Contested the dismissal.")
DOWNGRADE_CONTESTED = EventKind(
    "downgrade.contested", "Contested the downgrade of report {report}."
)

FIX_DISOWNED = EventKind(
    "fix.disowned", "Fix {fix} has no owner: they left the trust team.", inside_only=True
)

INCIDENT_SEEN = EventKind(
    "incident.seen", "Marked new messages and reports as read.", inside_only=True
)
INCIDENT_TRIAGE_CARRIED = EventKind(
    "incident.triage_carried", lambda data: f"As reports moved: {decisions(data)}"
)
INCIDENT_UNASSIGNED = EventKind(
    "incident.unassigned", "Back in the queue: its assignee left the trust team.", inside_only=True
)

NOTE_CORRECTED = EventKind("note.corrected", "Corrected a note.", inside_only=True)
NOTE_INTERNAL = EventKind("note.internal", "Wrote an internal note.", inside_only=True)
NOTE_OUTREACH = EventKind("note.outreach", "Tried to reach the deployer.", by_operator=True)
NOTE_WITHDRAWN = EventKind("note.withdrawn", "Withdrew a note.", inside_only=True)

PUBLICATION_CARRIED = EventKind("publication.carried", "The public page went with its reports.")

REMEDY_CORRECTED = EventKind(
    "remedy.corrected", "Corrected a remedy for report {report}.", mail=Mail("report")
)
REMEDY_RECORDED = EventKind("remedy.recorded", _remedy, mail=Mail("report"))
REMEDY_WITHDRAWN = EventKind(
    "remedy.withdrawn", "Withdrew a remedy for report {report}.", mail=Mail("report")
)

REPORT_ADDED_TO = EventKind("report.added_to", "Added to report {report}.")
REPORT_LINKED = EventKind(
    "report.linked", "Linked report {report}, which also describes this problem."
)
REPORT_UNLINKED = EventKind("report.unlinked", "Removed the link to report {report}.")

REPORTERS_ANSWERED = EventKind(
    "reporters.answered", "Wrote to {count} of its reporters.", mail=Mail("report")
)

REPORTS_PASSED_OVER = EventKind(
    "reports.passed_over", "Passed over reports that were offered.", inside_only=True
)

BY_CORRECTION: dict[str, EventKind] = {
    Correction.Kind.MERGE: CORRECTION_MERGE,
    Correction.Kind.MOVE: CORRECTION_MOVE,
    Correction.Kind.SPLIT: CORRECTION_SPLIT,
}
