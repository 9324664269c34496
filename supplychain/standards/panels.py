"""What other pages show of standards of harm, and of proposals to change them."""

from typing import Any

from core.actors import Actor
from core.web.panels import panel
from supplychain.models import Deployment
from supplychain.standards import selectors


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
