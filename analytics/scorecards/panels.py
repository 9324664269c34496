"""What other pages show of scorecards."""

from typing import Any

from analytics.scorecards import selectors
from core.actors import Actor
from core.models import Organisation
from core.web.panels import panel


@panel("profile", "analytics/scorecards/_scorecard_link.html", order=10)
def link(viewer: Actor, organisation: Organisation) -> dict[str, Any] | None:
    is_scored = selectors.organisations().filter(pk=organisation.pk).exists()
    return {"organisation": organisation} if is_scored else None
