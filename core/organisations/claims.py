"""Claiming an organisation, and the operator's ruling on that."""

from django.db import transaction
from django.urls import reverse

from core import mail
from core.accounts import services as accounts
from core.accounts.names import checked_key, name_key
from core.accounts.selectors import organisation_named
from core.actors import Actor
from core.errors import Conflict, Forbidden, Refused
from core.log import events
from core.models import Claim, Membership
from core.organisations.events import CLAIM_APPROVED, CLAIM_DECLINED, CLAIM_MADE

MAX_PENDING = 3
MAX_WORDS = 2000  # characters


def _checked(text: str, field: str) -> str:
    if len(text) > MAX_WORDS:
        raise Refused(f"The limit is {MAX_WORDS:,} characters.", field=field)
    return text.strip()


@transaction.atomic
def claim_organisation(*, actor: Actor, name: str, proof: str) -> Claim:
    if actor.user is None:
        raise Forbidden("Sign in to claim an organisation.")
    name, proof = " ".join(name.split()), _checked(proof, "proof")
    checked_key(name)
    if not proof:
        raise Refused("Say how the operator can check this.", field="proof")
    listed = organisation_named(name)
    if listed and listed.is_claimed:
        raise Conflict(f"{listed} has joined already. Ask an owner to invite you.", field="name")
    pending = [name_key(claim.name) for claim in actor.user.claims.filter(approved=None)]
    if name_key(name) in pending:
        raise Conflict("Your claim on it is waiting for the operator.", field="name")
    if len(pending) >= MAX_PENDING:
        raise Conflict(f"You can have {MAX_PENDING} claims waiting at a time.")
    claim = Claim(user=actor.user, name=listed.name if listed else name, proof=proof)
    events.save(actor, CLAIM_MADE, claim)
    return claim


@transaction.atomic
def rule_on_claim(*, actor: Actor, claim: Claim, approved: bool, answer: str = "") -> Claim:
    """Approve or decline a claim to an organisation.

    Approval makes the claimant an owner. Either way they are mailed, with the answer.
    """
    actor.require_operator()
    claim = Claim.objects.select_for_update().get(pk=claim.pk)
    if claim.approved is not None:
        raise Conflict("That claim has been decided.")
    claim.approved, claim.answer = approved, _checked(answer, "answer")
    events.save(actor, CLAIM_APPROVED if approved else CLAIM_DECLINED, claim, "ruling")
    path = reverse("claim")
    if approved:
        organisation = accounts.ensure_organisation(actor=actor, name=claim.name)
        accounts.set_member(
            actor=actor, organisation=organisation, user=claim.user, role=Membership.Role.OWNER
        )
        path = reverse("organisation", args=[organisation.pk])
    mail.send(
        claim.user.email, "core/organisations/mail/claim_ruling.txt", {"claim": claim, "path": path}
    )
    return claim
