"""Mail to trust teams, which each person can switch off by kind."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.db import transaction

from core import mail
from core.actors import Actor
from core.errors import Forbidden
from core.log import events
from core.models import User

kinds: dict[str, str] = {}
"""Higher apps add theirs here: the name of the mail's template, and how a person knows it."""


def send(users: Iterable[User], kind: str, context: Mapping[str, Any]) -> None:
    for user in users:
        if kind not in user.muted:
            mail.send(user.email, kind, context)


@transaction.atomic
def choose_mail(*, actor: Actor, wanted: Collection[str]) -> None:
    if actor.user is None:
        raise Forbidden("Only a person gets mail.")
    if (muted := sorted(set(kinds) - set(wanted))) != actor.user.muted:
        actor.user.muted = muted
        events.save(actor, "user.chose_mail", actor.user, "mail")
