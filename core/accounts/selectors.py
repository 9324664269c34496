"""Finding out who someone is, and who works with them."""

from django.db.models import QuerySet

from core import keys
from core.accounts.names import name_key
from core.actors import AccessSource, Actor
from core.extensions import members
from core.models import ApiKey, Membership, Organisation, User
from core.rights import Right


def actor_for(user: User) -> Actor:
    memberships = user.memberships.values_list("organisation_id", "role")
    return Actor(
        label=f"user:{user.pk}",
        user=user,
        is_operator=user.is_operator,
        is_researcher=user.is_researcher,
        rights={pk: Membership.RIGHTS[role] for pk, role in memberships},
        granted=frozenset(
            pk for source in members(AccessSource) for pk in source.deployments(user)
        ),
    )


def actor_for_key(secret: str) -> Actor | None:
    hashed = keys.fingerprint("api key", secret)
    key = ApiKey.objects.filter(secret_hash=hashed, revoked_at=None).first()
    if key is None:
        actors = (source.actor_for_key(hashed) for source in members(AccessSource))
        return next(filter(None, actors), None)
    return Actor(label=f"key:{key.pk}", rights={key.organisation_id: frozenset(key.scopes)})


def organisation_named(name: str) -> Organisation | None:
    return Organisation.objects.filter(aliases__key=name_key(name)).first()


def triagers(organisation: Organisation) -> QuerySet[User]:
    """Who answers for the organisation: its trust team, or the operator while it is unclaimed."""
    users = User.objects.filter(is_active=True).order_by("name", "email")
    if not organisation.is_claimed:
        return users.filter(is_operator=True)
    roles = [role for role, rights in Membership.RIGHTS.items() if Right.TRIAGE in rights]
    return users.filter(memberships__organisation=organisation, memberships__role__in=roles)


def has_operator() -> bool:
    return User.objects.filter(is_operator=True).exists()
