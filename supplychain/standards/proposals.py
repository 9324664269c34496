"""The life of a proposal: made by anyone, screened, answered in public, and ruled on."""

import secrets

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from core import clock, keys, rates
from core.actors import PUBLIC, Actor
from core.errors import Conflict, Forbidden, Refused
from core.log import events
from core.log.kinds import EventKind
from core.models.audited import new_salt
from core.rights import Right
from core.text import checked, column_limit
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.models.standards import Proposal
from supplychain.standards import services
from supplychain.standards.events import (
    PROPOSAL_ANSWERED,
    PROPOSAL_MADE,
    PROPOSAL_PUBLISHED,
    PROPOSAL_REDACTED,
    PROPOSAL_REMOVED,
    PROPOSAL_RULED,
)

MAX_REASON = 2000
GROUNDS = [item for item in Proposal.Removal.choices if item[0] != Proposal.Removal.WITHDRAWN]


def _masked(deployment: Deployment, *texts: str) -> list[str]:
    """Mask personal details in a proposal's texts.

    Masked as one, so that a name found in one goes from all. No checked text holds a NUL.
    """
    mask = import_string(settings.PUBLIC_MASKER)
    joined = mask("\n\0\n".join(texts), [deployment.name, deployment.deployer.name])
    return [text.strip() for text in joined.split("\0")]


def _impersonal(proposal: Proposal, text: str, field: str) -> str:
    """Refuse a text that holds a personal detail.

    A team's words are refused, not masked, so that nothing is said in its name unread.
    """
    [masked] = _masked(proposal.deployment, text)
    if masked != text:
        message = f"This seems to hold a personal detail. Masked, it reads: “{masked}”"
        raise Refused(message, field=field)
    return text


def _hashed(code: str) -> str:
    return keys.fingerprint("proposal code", "".join(filter(str.isalnum, code.lower())))


def _locked(proposal: Proposal) -> Proposal:
    lock(proposal.deployment_id)
    return Proposal.objects.get(pk=proposal.pk)


def _log(actor: Actor, kind: EventKind, item: Proposal, *aspects: str, **data: object) -> None:
    data |= {"deployment": item.deployment_id, "proposal": item.pk}
    events.save(actor, kind, item, *aspects, data=data)


def propose(
    *,
    deployment: Deployment,
    stake: str,
    reason: str,
    wording: str = "",
    clause: int | None = None,
    version: int | None = None,
    client: str = "",
) -> tuple[Proposal, str]:
    """Propose a clause, or contest one of a version. Gives the code with which to withdraw it.

    It takes no actor: the log must not tie a proposal to an account or a receipt.
    """
    versions = deployment.standards.all()
    standard = (versions if version is None else versions.filter(version=version)).last()
    if clause is not None and not (standard and 0 <= clause < len(standard.parts)):
        raise Refused(_("The standard has no such clause."), field="clause")
    wording, reason = _masked(
        deployment,
        services.clause(wording, "wording", required=clause is None),
        checked(reason, "reason", MAX_REASON, required=True),
    )
    code = "-".join(secrets.token_hex(2) for part in range(5))
    made = Proposal(
        deployment=deployment,
        stake=Proposal.Stake(stake),
        standard=standard,
        clause=clause,
        code_hash=_hashed(code),
        wording=wording,
        reason=reason,
    )
    if client:
        rates.spend("proposal", client, settings.INTAKE_RATE)
    with transaction.atomic():
        made.save()
        data = {"deployment": deployment.pk, "proposal": made.pk}
        events.record(PUBLIC, PROPOSAL_MADE, created=[made], data=data)
    return made, code


def _rewrite(actor: Actor, kind: EventKind, proposal: Proposal) -> Proposal:
    # Without the old salt, the log's digests can no longer be tested against a guess.
    proposal.salt = new_salt()
    _log(actor, kind, proposal, removal=proposal.removal)
    return proposal


@transaction.atomic
def publish(
    *, actor: Actor, proposal: Proposal, wording: str | None = None, reason: str | None = None
) -> Proposal:
    """Make a proposal public, once the operator has taken out what identifies a person."""
    actor.require_operator()
    proposal = _locked(proposal)
    if proposal.removal:
        raise Conflict("This proposal has been removed.")
    was = proposal.wording, proposal.reason
    if wording is not None and wording != proposal.wording:
        proposal.wording = services.clause(wording, "wording", required=proposal.clause is None)
    if reason is not None and reason != proposal.reason:
        proposal.reason = checked(reason, "reason", MAX_REASON, required=True)
    proposal.is_redacted |= was != (proposal.wording, proposal.reason)
    kind = PROPOSAL_REDACTED if proposal.published_at else PROPOSAL_PUBLISHED
    proposal.published_at = proposal.published_at or clock.now()
    return _rewrite(actor, kind, proposal)


def _remove(actor: Actor, proposal: Proposal, removal: str) -> Proposal:
    proposal = _locked(proposal)
    if proposal.removal:
        raise Conflict(_("This proposal has already been removed."))
    proposal.wording, proposal.reason, proposal.removal = "", "", removal
    return _rewrite(actor, PROPOSAL_REMOVED, proposal)


@transaction.atomic
def remove(*, actor: Actor, proposal: Proposal, removal: str) -> Proposal:
    """Erase a proposal's words. That it was removed, and why, stays public."""
    actor.require_operator()
    if removal not in dict(GROUNDS):
        raise Refused(f"The grounds are: {', '.join(dict(GROUNDS))}.", field="removal")
    return _remove(actor, proposal, removal)


@transaction.atomic
def withdraw(*, proposal: Proposal, code: str) -> Proposal:
    if not secrets.compare_digest(_hashed(code), proposal.code_hash):
        raise Refused(_("This is not the code of this proposal."), field="code")
    return _remove(PUBLIC, proposal, Proposal.Removal.WITHDRAWN)


def _open(proposal: Proposal) -> Proposal:
    proposal = _locked(proposal)
    if proposal.removal or not proposal.published_at:
        raise Conflict("This proposal is not public.")
    if proposal.ruled_at:
        raise Conflict("The operator has ruled on this proposal.")
    return proposal


def _adopt(actor: Actor, proposal: Proposal, wording: str | None) -> None:
    if wording is None:
        wording = proposal.wording
    elif wording != proposal.wording:
        wording = _impersonal(proposal, services.clause(wording, "wording"), "wording")
    services.adopt(actor, proposal, wording)


@transaction.atomic
def answer(
    *,
    actor: Actor,
    proposal: Proposal,
    accepted: bool,
    answer: str,
    answered_by: str,
    wording: str | None = None,
) -> Proposal:
    """Record the deployer's answer to a proposal. Accepting it makes a new version."""
    if proposal.deployment.deployer_id not in actor.organisations(Right.TRIAGE):
        raise Forbidden("Only the deployer can give the deployer's answer.")
    proposal = _open(proposal)
    if proposal.answered_at:
        raise Conflict("This proposal has been answered.")
    proposal.answer = _impersonal(
        proposal, checked(answer, "answer", MAX_REASON, required=True), "answer"
    )
    proposal.answered_by = checked(
        answered_by, "answered_by", column_limit(Proposal, "answered_by"), required=True
    )
    proposal.accepted, proposal.answered_at = accepted, clock.now()
    if accepted:
        _adopt(actor, proposal, wording)
    _log(actor, PROPOSAL_ANSWERED, proposal, "answer", "result", accepted=accepted)
    return proposal


@transaction.atomic
def rule(
    *, actor: Actor, proposal: Proposal, upheld: bool, ruling: str, wording: str | None = None
) -> Proposal:
    """Record the operator's ruling. Upholding makes a change that the deployer cannot undo."""
    actor.require_operator()
    proposal = _open(proposal)
    proposal.ruling = _impersonal(
        proposal, checked(ruling, "ruling", MAX_REASON, required=True), "ruling"
    )
    proposal.upheld, proposal.ruled_at = upheld, clock.now()
    if upheld:
        _adopt(actor, proposal, wording)
    _log(actor, PROPOSAL_RULED, proposal, "ruling", "result", upheld=upheld)
    return proposal
