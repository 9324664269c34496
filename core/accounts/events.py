"""The events of users, members and API keys."""

from core.log.kinds import EventKind

KEY_CREATED = EventKind("key.created")
KEY_REVOKED = EventKind("key.revoked")
MEMBER_REMOVED = EventKind("member.removed")
MEMBER_SET = EventKind("member.set")
ORGANISATION_ADDED = EventKind("organisation.added")
USER_ADDED = EventKind("user.added")
USER_CHANGED = EventKind("user.changed")
