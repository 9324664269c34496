"""The events of webhooks."""

from core.log.kinds import EventKind

WEBHOOK_ADDED = EventKind("webhook.added")
WEBHOOK_REMOVED = EventKind("webhook.removed")
WEBHOOK_SWITCHED = EventKind("webhook.switched")
WEBHOOK_TESTED = EventKind("webhook.tested")
