"""The events of researchers."""

from core.log.kinds import EventKind

RESEARCHER_APPLIED = EventKind("researcher.applied")
RESEARCHER_KEY_MADE = EventKind("researcher.key_made")
RESEARCHER_RULED = EventKind("researcher.ruled")
