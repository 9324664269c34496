"""Mail to trust teams, which each person can switch off by kind."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from core import mail
from core.actors import Actor
from core.errors import Forbidden
from core.extensions import members
from core.log import events
from core.models import User
from core.organisations.events import USER_CHOSE_MAIL


@dataclass(frozen=True)
class Notice:
    """A kind of mail that a person can switch off. Declare it in the topic's `extensions.py`."""

    name: str  # stored for those who switch it off, so it never changes
    label: str  # beside its switch
    template: str


def labels() -> dict[str, str]:
    return {notice.name: notice.label for notice in members(Notice)}


def send(users: Iterable[User], kind: str, context: Mapping[str, Any]) -> None:
    [template] = {notice.template for notice in members(Notice) if notice.name == kind}
    for user in users:
        if kind not in user.muted:
            mail.send(user.email, template, context)


@transaction.atomic
def choose_mail(*, actor: Actor, wanted: Collection[str]) -> None:
    if actor.user is None:
        raise Forbidden("Only a person gets mail.")
    if (muted := sorted(set(labels()) - set(wanted))) != actor.user.muted:
        actor.user.muted = muted
        events.save(actor, USER_CHOSE_MAIL, actor.user, "mail")
