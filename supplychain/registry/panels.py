"""What the registry shows on other pages."""

from typing import Any

from core.actors import Actor
from core.imports.importers import merely_named
from core.models import Organisation
from core.organisations import merging
from core.rights import Right
from core.web.panels import panel
from supplychain.lineage.selectors import link_keys
from supplychain.models import Link


@panel("organisation", "supplychain/registry/_team.html", order=10)
def team(viewer: Actor, organisation: Organisation) -> dict[str, Any]:
    return {
        "organisation": organisation,
        "may_edit": viewer.may(Right.RELEASE, organisation.pk),
        "waiting": link_keys(organisation, Link.Standing.ASSERTED).count(),
        "disputed": link_keys(organisation, Link.Standing.DISPUTED).count(),
    }


@panel("inbox", "supplychain/registry/_inbox.html", order=70)
def inbox(viewer: Actor, record: None) -> dict[str, Any] | None:
    if not viewer.is_operator:
        return None
    idle = merely_named()  # a catalogue's own doubles hold up no report
    counts = {
        "doubts": sum(not {d.first.pk, d.second.pk} <= idle for d in merging.doubts(viewer)),
        "disputed": link_keys(standing=Link.Standing.DISPUTED).count(),
    }
    return counts if any(counts.values()) else None
