"""Who may record evaluations of what, and as whom. Nobody chooses to be an outsider."""

from core.actors import Actor
from core.errors import Forbidden
from core.rights import Right
from monitoring.models.evaluations import Standing, Statement
from supplychain.lineage.graph import ancestry
from supplychain.models import AIModel, Deployment

Scope = AIModel | Deployment


def owner_id(scope: Scope) -> int:
    return scope.provider_id if isinstance(scope, AIModel) else scope.deployer_id


def granted_models(actor: Actor) -> list[int]:
    """The models that deployments under an auditor's grant have run, and their ancestors."""
    run = AIModel.objects.filter(releases__deployment__in=actor.granted)
    ids = list(run.values_list("pk", flat=True))
    return ids + [link.parent_id for link in ancestry(ids)]


def _is_granted(actor: Actor, scope: Scope) -> bool:
    return scope.pk in (actor.granted if isinstance(scope, Deployment) else granted_models(actor))


def standing(actor: Actor, scope: Scope) -> Standing | None:
    """In which role the actor may record an evaluation, or None if they may not.

    A member of the owner is the owner, whatever else they are.
    """
    rights = actor.rights.get(owner_id(scope))
    if rights and rights & {Right.TRIAGE, Right.RELEASE}:
        return Standing.OWNER
    roles = {
        Standing.AUDITOR: _is_granted(actor, scope),
        Standing.OPERATOR: actor.is_operator,
        Standing.RESEARCHER: actor.is_researcher,
    }
    role = next((role for role, is_held in roles.items() if is_held), None)
    return Standing.OWNER if role and rights is not None else role


def require_standing(actor: Actor, scope: Scope) -> Standing:
    if found := standing(actor, scope):
        return found
    raise Forbidden(
        "This needs the “triage” or “release” right in the organisation concerned, an audit "
        "grant, or approval as a researcher."
    )


def is_author(actor: Actor, item: Statement) -> bool:
    """Whether the actor counts as an item's author.

    What the owner recorded is the whole team's. What an outsider recorded is theirs alone.
    """
    now = standing(actor, item.scope)
    if item.standing == Standing.OWNER:
        return now == Standing.OWNER
    return now is not None and item.author_id == (actor.user.pk if actor.user else None)


def may_manage(actor: Actor, item: Statement) -> bool:
    return actor.is_operator or is_author(actor, item)
