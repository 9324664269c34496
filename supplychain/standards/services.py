"""Making a new version of a standard of harm."""

from collections.abc import Sequence

from django.db import transaction

from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.rights import Right
from core.text import checked
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.models.standards import Proposal, Standard
from supplychain.standards import selectors
from supplychain.standards.events import STANDARD_STATED

MAX_CLAUSE = 1000
MAX_CLAUSES = 50


def clause(text: str, field: str, *, required: bool = False) -> str:
    """Tidy a clause of a standard. On one line, so that the form can hold one clause a line."""
    return " ".join(checked(text, field, MAX_CLAUSE, required=required).split())


@transaction.atomic
def state_standard(
    *, actor: Actor, deployment: Deployment, affected: str, clauses: Sequence[str]
) -> Standard:
    actor.require(Right.TRIAGE, deployment.deployer_id)
    affected = clause(affected, "affected", required=True)
    stated = list(filter(None, (clause(text, "clauses") for text in clauses)))
    if not stated:
        raise Refused("State at least one thing that counts as harm.", field="clauses")
    lock(deployment.pk)
    return _add_version(actor, deployment, [affected, *stated])


def adopt(actor: Actor, proposal: Proposal, wording: str) -> None:
    """Put the wording in the place of what was contested, or add it. None strikes a clause out."""
    last = selectors.in_force(proposal.deployment)
    parts, old = last.parts if last else [""], proposal.adopted or proposal.contested
    if not wording and not proposal.clause:
        raise Refused("Give the wording that the standard will have.", field="wording")
    if proposal.clause == Proposal.AFFECTED:
        parts[0] = wording
    elif old in parts[1:]:
        parts[parts.index(old, 1)] = wording
    else:
        parts.append(wording)
    made = _add_version(actor, proposal.deployment, [parts[0], *filter(None, parts[1:])])
    proposal.result, proposal.adopted = proposal.result if made == last else made, wording


def _add_version(actor: Actor, deployment: Deployment, parts: list[str]) -> Standard:
    last, clauses = selectors.in_force(deployment), list(dict.fromkeys(parts[1:]))
    if len(clauses) > MAX_CLAUSES:
        raise Refused(f"A standard may have at most {MAX_CLAUSES} clauses.", field="clauses")
    made = Standard(
        deployment=deployment,
        version=last.version + 1 if last else 1,
        by_operator=actor.is_operator,
        affected=parts[0],
        clauses=clauses,
    )
    if last and last.parts == made.parts:
        return last
    if last and not actor.is_operator:
        _keep_rulings(last, made)
    data = {"deployment": deployment.pk, "version": made.version}
    events.save(actor, STANDARD_STATED, made, about=[deployment], data=data)
    return made


def _keep_rulings(old: Standard, new: Standard) -> None:
    dropped, added = set(old.parts) - set(new.parts), set(new.parts) - set(old.parts)
    for ruled in old.deployment.proposals.filter(upheld=True).select_related("standard"):
        if ruled.adopted and ruled.adopted in dropped:
            raise Conflict(f"The operator ruled this in, so it must stay: “{ruled.adopted}”")
        if ruled.contested and ruled.contested in added:
            raise Conflict(f"The operator ruled this out, so it cannot return: “{ruled.contested}”")
