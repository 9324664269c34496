"""The events of erasure, holds and retention."""

from core.log.kinds import EventKind

ERASURE_DEFERRED = EventKind("erasure.deferred")

ERASURES_MENDED = EventKind("erasures.mended")

EXPIRY_PUT_OFF = EventKind("expiry.put_off")
EXPIRY_WARNED = EventKind("expiry.warned")

HOLD_LIFTED = EventKind("hold.lifted")
HOLD_PLACED = EventKind("hold.placed")

QUOTE_FLAGGED = EventKind(
    "quote.flagged", "Flagged public text that repeats an erased report.", inside_only=True
)
QUOTE_KEPT = EventKind(
    "quote.kept", "Chose to keep public text that repeats an erased report.", inside_only=True
)
QUOTE_UNFLAGGED = EventKind("quote.unflagged")

REPORT_SHARING_CHANGED = EventKind("report.sharing_changed")
