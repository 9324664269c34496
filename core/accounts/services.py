"""Changing users, organisations, memberships and API keys."""

import secrets
from collections.abc import Collection
from itertools import count

from allauth.account.models import EmailAddress
from django.db import transaction
from django.utils.text import slugify

from core import clock, keys
from core.accounts.events import (
    KEY_CREATED,
    KEY_REVOKED,
    MEMBER_REMOVED,
    MEMBER_SET,
    ORGANISATION_ADDED,
    USER_ADDED,
    USER_CHANGED,
)
from core.accounts.names import checked_key
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.mail import clean_address
from core.models import Alias, ApiKey, Membership, Organisation, User
from core.rights import Right


def checked_email(email: str) -> str:
    return clean_address(email).lower()


@transaction.atomic
def add_user(
    *,
    actor: Actor,
    email: str,
    password: str | None = None,
    name: str = "",
    is_operator: bool = False,
    is_researcher: bool = False,
) -> User:
    """Make the account if it is missing, with its address taken as confirmed, and add roles."""
    actor.require_operator()
    email = checked_email(email)
    user = User.objects.select_for_update().filter(email=email).first() or User(email=email)
    is_new = user.pk is None
    user.name = name or user.name
    user.is_operator |= is_operator
    user.is_researcher |= is_researcher
    if password or is_new:
        user.set_password(password)
    user.save()
    EmailAddress.objects.update_or_create(
        user=user, email=email, defaults={"verified": True, "primary": True}
    )
    events.record(actor, USER_ADDED if is_new else USER_CHANGED, changed=[(user, "roles")])
    return user


@transaction.atomic
def ensure_organisation(*, actor: Actor, name: str) -> Organisation:
    """The organisation that goes by this name, made as unclaimed if there is none."""
    name = " ".join(name.split())
    key = checked_key(name, field=None)
    if alias := Alias.objects.filter(key=key).first():
        return alias.organisation
    stem = slugify(name)[:70] or "organisation"
    slugs = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    slug = next(slug for slug in slugs if not Organisation.ever.filter(slug=slug).exists())
    organisation = Organisation.objects.create(name=name, slug=slug)
    alias = Alias.objects.create(organisation=organisation, key=key)
    events.record(actor, ORGANISATION_ADDED, created=[organisation, alias])
    return organisation


def _keep_an_owner(organisation: Organisation, leaving: User) -> None:
    # The lock stops two owners from removing each other at the same moment.
    Organisation.objects.select_for_update().get(pk=organisation.pk)
    owners = organisation.memberships.filter(role=Membership.Role.OWNER)
    if list(owners.values_list("user", flat=True)) == [leaving.pk]:
        raise Conflict("An organisation needs an owner. Make someone else an owner first.")


@transaction.atomic
def set_member(*, actor: Actor, organisation: Organisation, user: User, role: str) -> Membership:
    actor.require(Right.MANAGE, organisation.pk)
    if role != Membership.Role.OWNER:
        _keep_an_owner(organisation, user)
    membership, _ = Membership.objects.update_or_create(
        organisation=organisation, user=user, defaults={"role": role}
    )
    events.record(actor, MEMBER_SET, created=[membership], data={"role": role})
    return membership


@transaction.atomic
def remove_member(*, actor: Actor, membership: Membership) -> None:
    actor.require(Right.MANAGE, membership.organisation_id)
    _keep_an_owner(membership.organisation, membership.user)
    data = {"organisation": membership.organisation_id, "user": membership.user_id}
    events.record(actor, MEMBER_REMOVED, deleted=[membership], data=data)
    membership.delete()


@transaction.atomic
def create_key(
    *, actor: Actor, organisation: Organisation, name: str, scopes: Collection[str]
) -> tuple[ApiKey, str]:
    """A new key and its secret, which cannot be read again."""
    actor.require(Right.MANAGE, organisation.pk)
    if not scopes or not set(scopes) <= set(ApiKey.SCOPES):
        raise Refused(f"Choose scopes from: {', '.join(ApiKey.SCOPES)}.", field="scopes")
    secret = f"ht_{secrets.token_urlsafe(32)}"
    key = ApiKey(
        organisation=organisation,
        name=name,
        prefix=secret[:9],
        secret_hash=keys.fingerprint("api key", secret),
        scopes=sorted(set(scopes)),
    )
    events.save(actor, KEY_CREATED, key)
    return key, secret


@transaction.atomic
def revoke_key(*, actor: Actor, key: ApiKey) -> None:
    actor.require(Right.MANAGE, key.organisation_id)
    if not key.revoked_at:
        key.revoked_at = clock.now()
        events.save(actor, KEY_REVOKED, key, "revocation")
