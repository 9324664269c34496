"""Telling providers and deployers, by mail and webhook, in no reporter's words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings

from core import clock
from core.accounts.selectors import triagers
from core.log.kinds import EventKind
from core.models import Organisation, User
from core.organisations import notices
from core.webhooks import services as webhooks
from incidents.models.referrals import Referral, UpstreamFix
from incidents.referrals.events import REFERRAL_MADE, REFERRAL_OVERDUE, REFERRAL_RULED
from supplychain.models import Deployment


def _payload(referral: Referral) -> dict[str, Any]:
    return {
        "referral": referral.pk,
        "deployment": referral.incident.deployment.slug,
        "model": referral.ai_model.name,
        "state": referral.state,
        "due_on": referral.due_on.isoformat(),
        "url": settings.SITE_URL + referral.get_absolute_url(),
    }


def referred(referrals: Sequence[Referral], kind: EventKind = REFERRAL_MADE) -> None:
    """Tell a provider of referrals about one of its models, in one mail."""
    model = referrals[0].ai_model
    context = {"model": model, "referrals": referrals, "is_overdue": kind == REFERRAL_OVERDUE}
    notices.send(triagers(model.provider), "referral", context)
    webhooks.publish(model.provider_id, kind, [_payload(item) for item in referrals], clock.now())


def decided(referral: Referral, kind: EventKind, parties: Iterable[Organisation]) -> None:
    users: set[User] = set()
    for party in parties:
        users.update(triagers(party))
        webhooks.publish(party.pk, kind, [_payload(referral)], clock.now())
    context = {"referral": referral, "is_ruling": kind == REFERRAL_RULED}
    notices.send(users, "referral_decided", context)


def exposed(fix: UpstreamFix, deployments: Sequence[Deployment]) -> None:
    """Tell deployers of a provider's fix, in one mail a person however many their deployments."""
    theirs = defaultdict(list)
    for deployment in deployments:
        payload = {
            "upstream_fix": fix.pk,
            "deployment": deployment.slug,
            "fixed_model": fix.fixed_model.name,
            "url": settings.SITE_URL + fix.get_absolute_url(),
        }
        webhooks.publish(deployment.deployer_id, "deployment.exposed", [payload], clock.now())
        for user in triagers(deployment.deployer):
            theirs[user].append(deployment)
    for user, listed in theirs.items():
        notices.send([user], "upstream_fix", {"fix": fix, "deployments": listed})
