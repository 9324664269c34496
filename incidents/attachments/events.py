"""The events of attached files."""

from core.log.kinds import EventKind

FILE_REWRITTEN = EventKind("file.rewritten")
