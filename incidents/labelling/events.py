"""The events of the themes that deployers add."""

from core.log.kinds import EventKind

THEME_ADDED = EventKind("theme.added")
THEME_CHANGED = EventKind("theme.changed")
