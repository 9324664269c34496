"""What the operator's inbox shows of reports that may have reached the wrong product."""

from typing import Any

from core.actors import Actor
from core.web.panels import panel
from incidents.models.routing import RoutingDoubt


@panel("inbox", "incidents/routing/_inbox.html", order=20)
def doubts(viewer: Actor, record: None) -> dict[str, Any] | None:
    found = RoutingDoubt.objects.select_related("deployment__deployer")
    return {"doubts": found} if viewer.is_operator and found.exists() else None
