"""What other pages show of researchers' applications."""

from typing import Any

from analytics.researchers import selectors
from core.actors import Actor
from core.web.panels import panel


@panel("inbox", "analytics/researchers/_applications.html")
def waiting(viewer: Actor, _: None) -> dict[str, Any] | None:
    found = selectors.applications(viewer).filter(approved=None)
    return {"applications": found[:20], "count": count} if (count := found.count()) else None
