"""Giving and revoking audit grants."""

from collections.abc import Collection
from datetime import date

from django.db import transaction

from audit import notices
from audit.grants import selectors
from audit.grants.events import GRANT_GIVEN, GRANT_REVOKED
from audit.models import Grant, Scope
from core import clock
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.models import User
from core.text import checked
from incidents.fields import MAX_NOTE
from supplychain.models import AIModel, Deployment

LONGEST_NOTICE = 90
SAFE_HARBOUR = (
    "The operator authorises the auditor to read, export and analyse in good faith what this "
    "grant opens, and will take no action against them for that work or for findings published "
    "under these terms. The auditor will not try to identify or contact a reporter."
)
MAY_PUBLISH = (
    "Findings, counts, dates, and evidence bundles without reports' words. Never a reporter's "
    "words or files, nor anything that could identify a reporter."
)


@transaction.atomic
def give_grant(
    *,
    actor: Actor,
    auditor: User,
    until: date,
    deployments: Collection[Deployment] = (),
    models: Collection[AIModel] = (),
    safe_harbour: str = SAFE_HARBOUR,
    may_publish: str = MAY_PUBLISH,
    notice_days: int = 0,
) -> Grant:
    actor.require_operator()
    if until < clock.today():
        raise Refused(f"A grant cannot end in the past ({until}).", field="until")
    if not (deployments or models):
        raise Refused("Name at least one deployment or model.", field="deployments")
    if not 0 <= notice_days <= LONGEST_NOTICE:
        raise Refused(f"Notice is from 0 to {LONGEST_NOTICE} days.", field="notice_days")
    grant = Grant.objects.create(
        auditor=auditor,
        until=until,
        safe_harbour=checked(safe_harbour, "safe_harbour", MAX_NOTE, required=True),
        may_publish=checked(may_publish, "may_publish", MAX_NOTE, required=True),
        notice_days=notice_days,
    )
    scopes = Scope.objects.bulk_create(
        [
            *(Scope(grant=grant, deployment=item) for item in dict.fromkeys(deployments)),
            *(Scope(grant=grant, ai_model=item) for item in dict.fromkeys(models)),
        ]
    )
    data = {"grant": grant.pk, "until": until}
    events.record(actor, GRANT_GIVEN, created=[grant, *scopes], data=data)
    notices.tell("given", grant, [auditor], selectors.organisations_of(grant))
    return grant


@transaction.atomic
def revoke_grant(*, actor: Actor, grant: Grant, reason: str) -> Grant:
    actor.require_operator()
    grant = Grant.objects.select_for_update().get(pk=grant.pk)
    if grant.revoked_at:
        raise Conflict("This grant has already been revoked.")
    grant.revocation = checked(reason, "reason", MAX_NOTE, required=True)
    grant.revoked_at = clock.now()
    events.save(actor, GRANT_REVOKED, grant, "revocation", data={"grant": grant.pk})
    notices.tell("revoked", grant, [grant.auditor], selectors.organisations_of(grant))
    return grant


def auditor_at(email: str) -> User:
    if user := User.objects.filter(email=email.strip().lower(), is_active=True).first():
        return user
    raise Refused("No account has this address. Ask the auditor to sign up first.", field="auditor")
