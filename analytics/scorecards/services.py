"""Replying to a scorecard."""

from django.db import transaction

from analytics.models.scorecards import ScorecardReply
from analytics.scorecards.events import SCORECARD_REPLIED
from core.actors import Actor
from core.errors import Forbidden
from core.log import events
from core.models import Organisation
from core.rights import Right
from core.text import checked, column_limit
from incidents.fields import MAX_NOTE


def may_reply(actor: Actor, organisation: Organisation) -> bool:
    """Whether the actor may reply. The operator may not: the page says that a member wrote it."""
    return organisation.pk in actor.organisations(Right.MANAGE)


@transaction.atomic
def reply(*, actor: Actor, organisation: Organisation, text: str, written_by: str) -> None:
    if not may_reply(actor, organisation):
        raise Forbidden(f"Only an owner of {organisation} can reply.")
    written = ScorecardReply(
        organisation=organisation,
        text=checked(text, "text", MAX_NOTE, required=True),
        written_by=checked(
            written_by, "written_by", column_limit(ScorecardReply, "written_by"), required=True
        ),
    )
    events.save(actor, SCORECARD_REPLIED, written)
