"""Inviting someone into an organisation, by a link that works once and for one address."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.urls import reverse

from core import clock, keys, mail
from core.accounts import services as accounts
from core.accounts.events import MEMBER_SET
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.log.kinds import EventKind
from core.models import Invitation, Membership, Organisation
from core.organisations import selectors
from core.organisations.events import INVITATION_ACCEPTED, INVITATION_REVOKED, INVITATION_SENT
from core.rights import Right

LIFETIME = timedelta(days=7)
MAX_IN_LIFETIME = 100  # revoked ones count too: each sent a mail


@transaction.atomic
def invite(*, actor: Actor, organisation: Organisation, email: str, role: str) -> Invitation:
    """Invite an address to join, in place of any earlier invitation to it."""
    actor.require(Right.MANAGE, organisation.pk)
    email = accounts.checked_email(email)
    if role not in Membership.Role.values:
        raise Refused("Choose a role.", field="role")
    if organisation.memberships.filter(user__email=email).exists():
        raise Conflict("They are a member already.", field="email")
    recent = organisation.invitations.filter(expires_at__gt=clock.now())
    if recent.count() >= MAX_IN_LIFETIME:
        raise Refused(f"The limit is {MAX_IN_LIFETIME} invitations in {LIFETIME.days} days.")
    for earlier in recent.filter(email=email, closed_at=None):
        revoke_invitation(actor=actor, invitation=earlier)
    token = secrets.token_urlsafe(32)
    invitation = Invitation(
        organisation=organisation,
        email=email,
        role=role,
        token_hash=keys.fingerprint("invitation", token),
        expires_at=clock.now() + LIFETIME,
    )
    events.save(actor, INVITATION_SENT, invitation, data={"role": role})
    context = {"invitation": invitation, "path": reverse("invitation", args=[token])}
    mail.send(email, "core/organisations/mail/invitation.txt", context)
    return invitation


def _close(actor: Actor, kind: EventKind, invitation: Invitation) -> None:
    """End an open invitation.

    By a conditional update, so that of an acceptance and a revocation only one succeeds.
    """
    invitation.closed_at = clock.now()
    still_open = selectors.open_invitations().filter(pk=invitation.pk)
    if not still_open.update(closed_at=invitation.closed_at):
        raise Conflict("That invitation is no longer open.")
    events.record(actor, kind, changed=[(invitation, "closure")])


@transaction.atomic
def revoke_invitation(*, actor: Actor, invitation: Invitation) -> None:
    actor.require(Right.MANAGE, invitation.organisation_id)
    _close(actor, INVITATION_REVOKED, invitation)


@transaction.atomic
def accept_invitation(*, actor: Actor, token: str) -> Membership:
    invitation = selectors.invitation_of(token)
    if invitation is None:
        raise Conflict("That invitation is no longer open.")
    if actor.user is None or actor.user.email != invitation.email:
        raise Refused("This invitation is for another address. Sign in with that one.")
    _close(actor, INVITATION_ACCEPTED, invitation)
    membership, is_new = Membership.objects.get_or_create(
        organisation=invitation.organisation, user=actor.user, defaults={"role": invitation.role}
    )
    if is_new:
        events.record(actor, MEMBER_SET, created=[membership], data={"role": membership.role})
    return membership
