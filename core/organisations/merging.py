"""Keeping one record for each organisation: its names, and merging it with its doubles."""

from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.db import IntegrityError, transaction
from django.db.models import Model

from core.accounts.events import MEMBER_REMOVED
from core.accounts.names import checked_key, doubtful_pairs, name_key
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.models import Alias, Audited, Membership, Organisation
from core.models.accounts import Distinction
from core.organisations.events import (
    ORGANISATION_ALIASED,
    ORGANISATION_DISTINGUISHED,
    ORGANISATION_MERGED,
    ORGANISATION_RENAMED,
)
from core.rights import Right


@dataclass(frozen=True)
class Doubt:
    first: Organisation
    second: Organisation
    reason: str


def doubts(viewer: Actor) -> list[Doubt]:
    """Pairs that may be one organisation, and on which the operator has not ruled."""
    if not viewer.is_operator:
        return []
    listed = Organisation.objects.only("name", "slug").in_bulk()
    apart = {frozenset(pair) for pair in Distinction.objects.values_list("first", "second")}
    pairs = doubtful_pairs({pk: item.name for pk, item in listed.items()})
    return [
        Doubt(listed[first], listed[second], reason)
        for (first, second), reason in pairs.items()
        if frozenset((first, second)) not in apart
    ]


@transaction.atomic
def add_alias(*, actor: Actor, organisation: Organisation, name: str) -> None:
    """Give an organisation another name.

    Only the operator can, since a name brings the reports and models filed under it.
    """
    key = checked_key(name)
    alias = Alias.objects.filter(key=key).first()
    if alias and alias.organisation == organisation:
        return
    actor.require_operator()
    if alias:
        message = f"That name belongs to {alias.organisation}. If the two are one, merge them."
        raise Conflict(message, field="name")
    events.save(actor, ORGANISATION_ALIASED, Alias(organisation=organisation, key=key))


@transaction.atomic
def rename(*, actor: Actor, organisation: Organisation, name: str) -> Organisation:
    """Change an organisation's name.

    An owner may respell a name that the organisation has. The old one still finds it.
    """
    actor.require(Right.MANAGE, organisation.pk)
    if not actor.is_operator and not organisation.aliases.filter(key=name_key(name)).exists():
        raise Refused("You can respell its name. For a new name, ask the operator.", field="name")
    add_alias(actor=actor, organisation=organisation, name=name)
    organisation.name = " ".join(name.split())
    events.save(actor, ORGANISATION_RENAMED, organisation, "identity")
    return organisation


@transaction.atomic
def keep_apart(*, actor: Actor, organisation: Organisation, other: Organisation) -> None:
    actor.require_operator()
    if organisation == other:
        raise Refused("Name two different organisations.", field="other")
    events.save(actor, ORGANISATION_DISTINGUISHED, Distinction(first=organisation, second=other))


@transaction.atomic
def merge(*, actor: Actor, organisation: Organisation, other: Organisation) -> None:
    """Give `organisation` all that `other` has, in whichever app's tables that is."""
    actor.require_operator()
    if organisation == other:
        raise Refused("Name two different organisations.", field="other")
    both = Organisation.objects.filter(pk__in=[organisation.pk, other.pk]).order_by("pk")
    if len(both.select_for_update()) != 2:
        raise Conflict("One of these has been merged already.")
    _unite_members(actor, organisation, other)
    changed: list[tuple[Audited, str]] = []
    for model in apps.get_models(include_auto_created=True):
        for field in model._meta.fields:
            if field.related_model is Organisation:
                changed += _move(model, field.attname, other.pk, organisation.pk)
    other.merged_into = organisation
    other.store("merger")
    data = {"organisation": other.pk, "into": organisation.pk}
    changed.append((other, "merger"))
    events.record(actor, ORGANISATION_MERGED, changed=changed, about=[organisation], data=data)


def _unite_members(actor: Actor, organisation: Organisation, other: Organisation) -> None:
    """Join two organisations' members.

    Someone who is in both keeps the stronger of their two roles.
    """
    for double in other.memberships.filter(user__memberships__organisation=organisation):
        pair = double, organisation.memberships.get(user=double.user_id)
        weaker = min(pair, key=lambda member: len(Membership.RIGHTS[member.role]))
        data = {"organisation": weaker.organisation_id, "user": weaker.user_id}
        events.record(actor, MEMBER_REMOVED, deleted=[weaker], data=data)
        weaker.delete()


def _move(model: type[Model], column: str, old: int, new: int) -> list[tuple[Audited, str]]:
    """Point one foreign key at the other organisation. Gives the aspects that this changes."""
    rows: Any = model._base_manager.filter(**{column: old})
    moved = list(rows.select_for_update().order_by("pk"))
    if moved and not _repoint(rows, column, new):
        # Both have something that only one may. Two numbered histories must not be shuffled
        # together, so the absorbed one's stays whole with its old record. So does any other twin.
        is_history = hasattr(model, "version")
        moved = [r for r in moved if not is_history and _repoint(rows.filter(pk=r.pk), column, new)]
        if model._meta.auto_created:  # a many-to-many link, of which one copy is enough
            rows.delete()
    if not issubclass(model, Audited):
        return []
    for row in moved:
        setattr(row, column, new)
    return [(row, name) for row in moved for name, its in model.aspects.items() if column in its]


def _repoint(rows: Any, column: str, new: int) -> bool:
    try:
        with transaction.atomic():
            rows.update(**{column: new})
    except IntegrityError:
        return False
    return True
