"""The events of standards of harm and proposals."""

from core.log.kinds import EventKind

PROPOSAL_ANSWERED = EventKind("proposal.answered")
PROPOSAL_MADE = EventKind("proposal.made")
PROPOSAL_PUBLISHED = EventKind("proposal.published")
PROPOSAL_REDACTED = EventKind("proposal.redacted")
PROPOSAL_REMOVED = EventKind("proposal.removed")
PROPOSAL_RULED = EventKind("proposal.ruled")
STANDARD_STATED = EventKind("standard.stated")
