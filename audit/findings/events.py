"""The events of auditors' findings."""

from core.log.kinds import EventKind

FINDING_ANSWERED = EventKind("finding.answered")
FINDING_WITHDRAWN = EventKind("finding.withdrawn")
FINDING_WRITTEN = EventKind(
    "finding.written", "As an auditor, wrote finding {finding} on it.", inside_only=True
)
