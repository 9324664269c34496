"""Applying for research access, ruling on that, and keys."""

import secrets

from django.db import transaction

from analytics.models.researchers import Application, ResearchKey
from analytics.researchers.events import RESEARCHER_APPLIED, RESEARCHER_KEY_MADE, RESEARCHER_RULED
from analytics.researchers.selectors import may_research
from core import keys, mail
from core.accounts.events import USER_CHANGED
from core.actors import Actor
from core.errors import Conflict, Forbidden
from core.log import events
from core.models import User
from core.text import checked, column_limit
from incidents.fields import MAX_NOTE


def _locked(actor: Actor) -> User:
    if actor.user is None:
        raise Forbidden("Sign in first.")
    return User.objects.select_for_update().get(pk=actor.user.pk)


@transaction.atomic
def apply(*, actor: Actor, affiliation: str, purpose: str) -> Application:
    user = _locked(actor)
    if user.is_researcher:
        raise Conflict("You have research access already.")
    if Application.objects.filter(user=user, approved=None).exists():
        raise Conflict("Your application is waiting for the operator.")
    application = Application(
        user=user,
        affiliation=checked(
            affiliation, "affiliation", column_limit(Application, "affiliation"), required=True
        ),
        purpose=checked(purpose, "purpose", MAX_NOTE, required=True),
    )
    events.save(actor, RESEARCHER_APPLIED, application)
    return application


@transaction.atomic
def rule(*, actor: Actor, application: Application, approved: bool, answer: str = "") -> None:
    actor.require_operator()
    application = Application.objects.select_for_update().get(pk=application.pk)
    if application.approved is not None:
        raise Conflict("That application has been decided.")
    application.approved, application.answer = approved, checked(answer, "answer", MAX_NOTE)
    events.save(actor, RESEARCHER_RULED, application, "ruling", data={"approved": approved})
    if approved:
        set_access(actor=actor, user=application.user, is_researcher=True)
    mail.send(
        application.user.email,
        "analytics/researchers/mail/research_ruling.txt",
        {"application": application},
    )


@transaction.atomic
def set_access(*, actor: Actor, user: User, is_researcher: bool) -> None:
    actor.require_operator()
    user = User.objects.select_for_update().get(pk=user.pk)
    user.is_researcher = is_researcher
    user.store("roles")
    lapsed = [] if is_researcher else list(ResearchKey.objects.filter(user=user))
    events.record(actor, USER_CHANGED, changed=[(user, "roles")], deleted=lapsed)
    for key in lapsed:
        key.delete()


@transaction.atomic
def make_key(*, actor: Actor) -> str:
    """Make a researcher's key, ending their earlier one. Its secret cannot be read again."""
    user = _locked(actor)
    if not may_research(actor):
        raise Forbidden("Only an approved researcher can have a research key.")
    secret = f"ht_{secrets.token_urlsafe(32)}"
    key = ResearchKey.objects.filter(user=user).first() or ResearchKey(user=user)
    key.secret_hash = keys.fingerprint("api key", secret)
    events.save(actor, RESEARCHER_KEY_MADE, key)
    return secret
