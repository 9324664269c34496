"""What other pages show of imports."""

from typing import Any

from core.actors import Actor
from core.imports import selectors
from core.web.panels import panel


@panel("organisation", "core/imports/_panel.html", order=80)
def offer(viewer: Actor, organisation: object) -> dict[str, Any] | None:
    found = selectors.importers_for(viewer).values()
    return {"importers": found} if found else None
