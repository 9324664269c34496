"""Telling a team of a proposal, and what this topic registers at start-up."""

from typing import Any

from core import erasure
from core.accounts.selectors import triagers
from core.actors import SYSTEM, Actor
from core.jobs.queue import job, subscribe
from core.organisations import notices
from core.web.panels import panel
from supplychain.duties.selectors import owed_sources
from supplychain.models import Deployment
from supplychain.models.standards import Proposal
from supplychain.standards import selectors

notices.kinds["proposal"] = "A proposal to change our standard of harm"
owed_sources.append(selectors.owed)


def _page(proposal: Proposal) -> erasure.Page | None:
    return erasure.Page(proposal.get_absolute_url()) if proposal.published_at else None


def _answer_page(proposal: Proposal) -> erasure.Page:
    return erasure.Page(proposal.get_absolute_url(), triagers(proposal.deployment.deployer))


erasure.may_quote(Proposal, "wording", "reason", "ruling", deployment="deployment", page=_page)
erasure.may_quote(Proposal, "answer", deployment="deployment", page=_answer_page)


@job("announce_proposal")
def announce(key: str) -> None:
    if found := selectors.proposals(SYSTEM).filter(selectors.UNANSWERED, pk=key).first():
        context = {"deployment": found.deployment, "id": found.pk, "due_at": found.due_at}
        notices.send(triagers(found.deployment.deployer), "proposal", context)


subscribe("proposal.published", announce, lambda event: event.data["proposal"])


@panel("deployment", "supplychain/standards/_deployment.html", order=11)
def on_deployment(viewer: Actor, deployment: Deployment) -> dict[str, Any]:
    return {
        "deployment": deployment,
        "standard": selectors.in_force(deployment),
        "unanswered": deployment.proposals.filter(selectors.UNANSWERED).count(),
    }


@panel("story", "supplychain/standards/_story.html", order=21)
def on_story(viewer: Actor, report: Any) -> dict[str, Any] | None:
    deployment = report.deployment
    return deployment and {"deployment": deployment, "standard": selectors.in_force(deployment)}


@panel("inbox", "supplychain/standards/_inbox.html", order=60)
def in_inbox(viewer: Actor, record: None) -> dict[str, Any] | None:
    lists = selectors.for_the_operator(viewer)
    return lists if any(found.exists() for found in lists.values()) else None
