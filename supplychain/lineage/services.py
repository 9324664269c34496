"""Asserting, confirming, disputing and removing links. All of it is done in public."""

from django.db import transaction

from core.accounts.selectors import triagers
from core.actors import Actor
from core.errors import Conflict, Forbidden, Refused
from core.log import events
from core.models import Organisation
from core.organisations import notices
from core.rights import Right
from supplychain.lineage.events import LINK_CONFIRMED, LINK_DISPUTED, LINK_REMOVED
from supplychain.lineage.selectors import AnyLink, speaks_for, stances
from supplychain.locking import lock
from supplychain.models import Link, LinkNote, ModelUse, Party

MAX_REASON = 2000  # characters
Kind = LinkNote.Kind


def sign(actor: Actor, link: AnyLink, party: Party) -> None:
    """Say on a new link who asserts it: its own side in that role, or else the operator."""
    link.asserted_by = speaks_for(actor, link.sides[0])
    link.asserted_as = party if link.asserted_by else Party.OPERATOR
    link.standing = _standing(link)


def add_note(actor: Actor, link: AnyLink, kind: str, text: str) -> LinkNote:
    author = speaks_for(actor, *link.sides)
    return LinkNote.objects.create(**link.ends, kind=kind, organisation=author, text=text)


def _standing(link: AnyLink) -> str:
    said = stances(link)
    if Kind.DISPUTED in said.values():
        return Link.Standing.DISPUTED
    if link.asserted_by or link.asserted_as != Party.IMPORT:
        said.pop(link.asserted_by_id, None)  # nobody's word confirms itself
    return Link.Standing.CONFIRMED if said else Link.Standing.ASSERTED


def require_side(actor: Actor, link: AnyLink) -> None:
    if not (actor.is_operator or speaks_for(actor, *link.sides)):
        raise Forbidden("Only the two sides of a link, and the operator, can speak on it.")


def fresh(link: AnyLink) -> AnyLink:
    if isinstance(link, ModelUse):
        lock(link.release.deployment_id)
    if found := type(link).objects.select_for_update().filter(pk=link.pk).first():
        return found
    raise Conflict("That link has been removed.")


def checked_reason(text: str, *, required: bool = False) -> str:
    if required and not text.strip():
        raise Refused("Give a reason. Everyone can read it.", field="reason")
    if len(text) > MAX_REASON:
        raise Refused(f"The limit is {MAX_REASON:,} characters.", field="reason")
    return text.strip()


def _tell_the_other_side(link: AnyLink, note: LinkNote) -> None:
    others: set[Organisation] = set(link.sides) - {note.organisation}
    page = link if note.kind == Kind.DISPUTED else link.subject
    context = {"link": link, "note": note, "path": page.get_absolute_url()}
    notices.send({user for side in others for user in triagers(side)}, "link_challenged", context)


def _take_stance(actor: Actor, link: AnyLink, kind: str, reason: str) -> AnyLink:
    require_side(actor, link)
    link = fresh(link)
    author = speaks_for(actor, *link.sides)
    if stances(link).get(author.pk if author else None) == kind:
        raise Conflict(f"You have already {kind} this link.")
    note = add_note(actor, link, kind, checked_reason(reason, required=kind == Kind.DISPUTED))
    link.standing = _standing(link)
    link.store("standing")
    event = LINK_DISPUTED if kind == Kind.DISPUTED else LINK_CONFIRMED
    events.record(actor, event, created=[note], changed=[(link, "standing")])
    if kind == Kind.DISPUTED:
        _tell_the_other_side(link, note)
    return link


@transaction.atomic
def confirm_link(*, actor: Actor, link: AnyLink, reason: str = "") -> AnyLink:
    """Confirm a link. This lifts the speaker's own dispute, and nobody else's."""
    return _take_stance(actor, link, Kind.CONFIRMED, reason)


@transaction.atomic
def dispute_link(*, actor: Actor, link: AnyLink, reason: str) -> AnyLink:
    return _take_stance(actor, link, Kind.DISPUTED, reason)


@transaction.atomic
def remove_link(*, actor: Actor, link: AnyLink, reason: str) -> None:
    """Remove a link, as its downstream side.

    The upstream provider cannot: it could shed the harm that is traced to it.
    """
    own = link.sides[0]
    actor.require(Right.RELEASE, own.pk)
    link = fresh(link)
    vouched = {who for who, said in stances(link).items() if said == Kind.CONFIRMED} - {own.pk}
    if vouched and not actor.is_operator:
        raise Conflict("Someone else has confirmed this link. Dispute it, and ask the operator.")
    note = add_note(actor, link, Kind.REMOVED, checked_reason(reason, required=True))
    where = {"deployment": link.release.deployment_id} if isinstance(link, ModelUse) else {}
    events.record(actor, LINK_REMOVED, created=[note], deleted=[link], data=link.ends | where)
    _tell_the_other_side(link, note)
    link.delete()
