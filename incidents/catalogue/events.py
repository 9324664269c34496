"""The events of the catalogue."""

from core.log.kinds import EventKind

CATALOGUE_IMPORTED = EventKind("catalogue.imported")
