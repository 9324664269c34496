"""Keeping the words that a correction replaces."""

from core.actors import Actor
from core.log import events
from incidents.models import Report
from incidents.models.dialogue import FormerText
from incidents.reports.events import FORMER_TEXT_KEPT


def keep_former(actor: Actor, deployment_id: int, text: str, report: Report | None = None) -> int:
    """Store the words that a correction replaces. Gives the id for its event's `former`."""
    former = FormerText(deployment_id=deployment_id, report=report, text=text)
    events.save(actor, FORMER_TEXT_KEPT, former)
    return former.pk
