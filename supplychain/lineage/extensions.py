"""Mail about disputed links, and notes on links, which may quote a report."""

from core.accounts.selectors import triagers
from core.erasure import Page, Quoting
from core.organisations.notices import Notice
from supplychain.models import LinkNote


def _link_page(note: LinkNote) -> Page:
    authors = triagers(note.organisation) if note.organisation else ()
    return Page(note.ai_model.get_absolute_url(), authors)


NOTICE = Notice(
    "link_challenged",
    "A link in the registry that the other side disputes or removes",
    "supplychain/lineage/mail/link_challenged.txt",
)
QUOTING = Quoting(LinkNote, ["text"], page=_link_page)
