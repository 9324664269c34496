"""The events of stored reports."""

from core.log.kinds import Data, EventKind, Mail


def _erased(data: Data) -> str:
    from incidents.reports.erased import Cause  # that module imports this one

    return f"Erased report {data['report']}: {Cause(data['cause']).label}. It still counts."


CONTACT_CHANGED = EventKind("contact.changed")
CONTACT_CONFIRMED = EventKind("contact.confirmed")

FORMER_TEXT_KEPT = EventKind("former_text.kept")

HOLD_FOLLOWED = EventKind("hold.followed")

QUOTE_BLANKED = EventKind("quote.blanked", "Blanked words that were copied from an erased report.")

RECEIPT_REPLACED = EventKind("receipt.replaced")

REPORT_ERASED = EventKind("report.erased", _erased, by_operator=True)
REPORT_PROMPTS_REMOVED = EventKind("report.prompts_removed")
REPORT_ROUTED = EventKind("report.routed", mail=Mail("report"))

REPORTS_MASKED = EventKind("reports.masked")
