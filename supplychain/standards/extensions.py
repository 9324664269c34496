"""The answers owed to proposals, mail about them, and their text that may quote a report."""

from core.accounts.selectors import triagers
from core.erasure import Page, Quoting
from core.organisations.notices import Notice
from supplychain.duties.selectors import OwedSource
from supplychain.models.standards import Proposal
from supplychain.standards import selectors


def _page(proposal: Proposal) -> Page | None:
    return Page(proposal.get_absolute_url()) if proposal.published_at else None


def _answer_page(proposal: Proposal) -> Page:
    return Page(proposal.get_absolute_url(), triagers(proposal.deployment.deployer))


OWED = OwedSource(selectors.owed)
NOTICE = Notice(
    "proposal",
    "A proposal to change our standard of harm",
    "supplychain/standards/mail/proposal.txt",
)
QUOTING = [
    Quoting(Proposal, ["wording", "reason", "ruling"], deployment="deployment", page=_page),
    Quoting(Proposal, ["answer"], deployment="deployment", page=_answer_page),
]
