"""The events of reports' arrival."""

from core.log.kinds import EventKind

REPORT_RECEIVED = EventKind("report.received")
REPORTS_IMPORTED = EventKind("reports.imported")
