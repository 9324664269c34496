"""The events of uploads."""

from core.log.kinds import EventKind

UPLOAD_CLEARED = EventKind("upload.cleared")
UPLOAD_ENDED = EventKind("upload.ended")
UPLOAD_RECEIVED = EventKind("upload.received")
UPLOAD_STARTED = EventKind("upload.started")
