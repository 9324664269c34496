"""The events of importing an inventory."""

from core.log.kinds import EventKind

INVENTORY_IMPORTED = EventKind("inventory.imported")
