"""What other pages show of audit grants."""

from typing import Any

from audit.findings import selectors as findings
from audit.grants import selectors
from core.actors import Actor
from core.models import Organisation
from core.web.panels import panel


@panel("organisation", "audit/grants/_organisation.html")
def audits(viewer: Actor, organisation: Organisation) -> dict[str, Any] | None:
    grants = selectors.grants_on(viewer, organisation)[:5]
    waiting = findings.standing(viewer).filter(organisation=organisation, replied_at=None)
    return {"grants": grants, "waiting": waiting[:5]} if grants else None
