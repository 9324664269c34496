"""The job that tells a team of a proposal."""

from core.accounts.selectors import triagers
from core.actors import SYSTEM
from core.jobs.queue import job
from core.organisations import notices
from supplychain.standards import selectors
from supplychain.standards.events import PROPOSAL_PUBLISHED


@job("announce_proposal", on=[PROPOSAL_PUBLISHED], key=lambda event: event.data["proposal"])
def announce(key: str) -> None:
    if found := selectors.proposals(SYSTEM).filter(selectors.UNANSWERED, pk=key).first():
        context = {"deployment": found.deployment, "id": found.pk, "due_at": found.due_at}
        notices.send(triagers(found.deployment.deployer), "proposal", context)
