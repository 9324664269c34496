"""What this app's topics register at start-up."""

from django.urls import reverse

import supplychain.duties.panels
import supplychain.imports.tasks
import supplychain.standards.tasks  # noqa: F401
from core import erasure
from core.accounts.selectors import triagers
from supplychain.models import Amendment, LinkNote
from supplychain.models.duties import Assessment


def _link_page(note: LinkNote) -> erasure.Page:
    authors = triagers(note.organisation) if note.organisation else ()
    return erasure.Page(note.ai_model.get_absolute_url(), authors)


def _history_page(entry: Amendment) -> erasure.Page | None:
    authors = triagers(entry.organisation) if entry.organisation else ()
    subject = entry.release or entry.ai_model
    return erasure.Page(subject.get_absolute_url(), authors) if subject else None


def _tier_page(row: Assessment) -> erasure.Page:
    return erasure.Page(reverse("tier", args=[row.deployment.slug]))


erasure.may_quote(LinkNote, "text", page=_link_page)
erasure.may_quote(Amendment, "reason", page=_history_page)
erasure.may_quote(Assessment, "reason", deployment="deployment", page=_tier_page)
