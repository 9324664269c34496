"""The short way to let an auditor in."""

from datetime import date

from audit.grants.services import give_grant
from audit.models import Grant
from core.actors import Actor
from core.models import User
from supplychain.models import Deployment


def grant_access(*, actor: Actor, auditor: User, deployment: Deployment, until: date) -> Grant:
    """Give an auditor access to one deployment, on the standard terms."""
    return give_grant(actor=actor, auditor=auditor, deployments=[deployment], until=until)
