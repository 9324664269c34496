"""What this topic registers at start-up."""

from typing import Any

from core.actors import Actor
from core.jobs.queue import job, subscribe
from core.organisations.mending import mend_aliases
from core.web.panels import panel
from incidents.models.routing import RoutingDoubt
from incidents.routing import mending


@job("mend_routing")
def mend_routing(key: str) -> None:
    mend_aliases()
    mending.mend_routings()


@job("replace_erased_names")
def replace_erased_names(key: str) -> None:
    mending.replace_erased_names()


subscribe("report.erased", replace_erased_names, lambda event: "")


@panel("inbox", "incidents/routing/_inbox.html", order=20)
def doubts(viewer: Actor, record: None) -> dict[str, Any] | None:
    found = RoutingDoubt.objects.select_related("deployment__deployer")
    return {"doubts": found} if viewer.is_operator and found.exists() else None
