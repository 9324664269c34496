"""The events of grants, and of what auditors open."""

from core.log.kinds import EventKind

AUDIT_EXPORTED = EventKind("audit.exported")
AUDIT_OPENED = EventKind("audit.opened")
GRANT_GIVEN = EventKind("grant.given")
GRANT_REVOKED = EventKind("grant.revoked")
