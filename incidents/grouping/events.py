"""The events of placing reports in incidents."""

from core.log.kinds import Data, EventKind
from incidents.choices import Severity


def _rated(data: Data) -> str:
    level = Severity(data["gravity"]).label.lower() if data["gravity"] else "none"
    return f"Rated what was added to report {data['report']} as {level}."


PATTERNS_FOUND = EventKind("patterns.found")
REPORT_DETAIL_RATED = EventKind("report.detail_rated", _rated)
REPORT_QUARANTINED = EventKind(
    "report.quarantined", "Put report {report} in quarantine.", by_operator=True
)
REPORT_TAKEN_UP = EventKind("report.taken_up")
REPORTS_GROUPED = EventKind("reports.grouped")
REPORTS_MATCHED = EventKind("reports.matched")  # by a language model
REPORTS_SETTLED = EventKind("reports.settled")

GROUPING_RUNS = (REPORTS_GROUPED, REPORTS_SETTLED, REPORTS_MATCHED)
