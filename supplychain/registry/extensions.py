"""The reason for a correction is public, and may quote a report."""

from core.accounts.selectors import triagers
from core.erasure import Page, Quoting
from supplychain.models import Amendment


def _history_page(entry: Amendment) -> Page | None:
    authors = triagers(entry.organisation) if entry.organisation else ()
    subject = entry.release or entry.ai_model
    return Page(subject.get_absolute_url(), authors) if subject else None


QUOTING = Quoting(Amendment, ["reason"], page=_history_page)
