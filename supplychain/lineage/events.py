"""The events of models, releases and their links."""

from core.log.kinds import EventKind

LINEAGE_ADDED = EventKind("lineage.added")

LINK_CONFIRMED = EventKind("link.confirmed")
LINK_DESCRIBED = EventKind("link.described")
LINK_DISPUTED = EventKind("link.disputed")
LINK_REMOVED = EventKind("link.removed")

MODEL_ADDED = EventKind("model.added")
MODEL_AMENDED = EventKind("model.amended")

RELEASE_AMENDED = EventKind("release.amended")
RELEASE_CORRECTED = EventKind("release.corrected")
RELEASE_RECORDED = EventKind("release.recorded")
