"""The events of routing and attribution."""

from core.log.kinds import EventKind

DEPLOYMENT_RENAMED = EventKind("deployment.renamed")
EVIDENCE_WITHDRAWN = EventKind("evidence.withdrawn")
REPORT_RELEASED = EventKind(
    "report.released", "Released report {report} from quarantine.", by_operator=True
)
REPORT_WITHDRAWN = EventKind(
    "report.withdrawn", "Routed report {report} to another deployment.", by_operator=True
)
REPORTS_ATTRIBUTED = EventKind("reports.attributed")
ROUTING_CHECKED = EventKind("routing.checked")
