"""Granting auditors access."""

from datetime import date

from django.db import transaction

from audit.models import Grant
from core import clock
from core.actors import Actor
from core.errors import Refused
from core.log import events
from core.models import User
from supplychain.models import Deployment


@transaction.atomic
def grant_access(*, actor: Actor, auditor: User, deployment: Deployment, until: date) -> Grant:
    actor.require_operator()
    if until < clock.today():
        raise Refused(f"A grant cannot end in the past ({until}).", field="until")
    grant = Grant(auditor=auditor, deployment=deployment, until=until)
    events.save(actor, "grant.given", grant)
    return grant
