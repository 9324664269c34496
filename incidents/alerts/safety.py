"""Telling teams of new entries on the safety list: at once, but of an import or a flood as one."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import BigIntegerField, Max, Min, Q, QuerySet
from django.db.models.functions import Cast
from django.urls import reverse

from core import clock
from core.db.batches import batches
from core.models import Job, User
from core.organisations import notices
from core.webhooks import services as webhooks
from incidents.assessment.events import SAFETY_LISTED
from incidents.assessment.rereading import READ_BY_AN_OLDER_MODEL
from incidents.models import Report, SafetyEntry
from incidents.reports import backlog
from incidents.safety import selectors
from supplychain.models import Deployment

MAX_LINKS = 20  # for one product in one message
QUIET = timedelta(seconds=3)  # entries that come closer together than this share a message,
MAX_WAIT = timedelta(minutes=1)  # but none waits longer than this for the rest
MAX_MESSAGES, WINDOW = 5, timedelta(minutes=10)  # for one product, however long a flood lasts


def untold() -> QuerySet[SafetyEntry]:
    found = SafetyEntry.objects.filter(announced_at=None, ended_at=None)
    return found.exclude(verdict=SafetyEntry.Verdict.NO_DANGER)


@transaction.atomic
def announce() -> None:
    """Send what is due. Each person gets one mail, however many of their products have news."""
    now = clock.now()
    sections: dict[User, list[dict[str, Any]]] = defaultdict(list)
    for deployment_id in set(untold().values_list("deployment", flat=True)):
        due = _due(deployment_id).select_related("deployment__deployer")
        if not (entries := list(due.order_by(*SafetyEntry.RANKING))):
            continue
        for batch in batches([entry.pk for entry in entries]):
            SafetyEntry.objects.filter(pk__in=batch).update(announced_at=now)
        deployment = entries[0].deployment
        news = _news(deployment, [entry.report_id for entry in entries])
        if deployment:
            webhooks.publish(deployment.deployer_id, SAFETY_LISTED, [news], now)
        for user in selectors.possible_owners(entries[0]) or selectors.operators():
            sections[user].append({**news, "product": deployment})
    for user, own in sections.items():
        count = sum(section["count"] for section in own)
        notices.send([user], "safety_list", {"sections": own, "count": count})


def _news(deployment: Deployment | None, report_ids: list[int]) -> dict[str, Any]:
    query = f"?deployment={deployment.slug}" if deployment else ""
    return {
        "deployment": deployment and deployment.slug,
        "count": len(report_ids),
        "reports": report_ids[:MAX_LINKS],
        "url": settings.SITE_URL + reverse("safety") + query,
    }


def _due(deployment_id: int | None) -> QuerySet[SafetyEntry]:
    """Those of one list's untold entries that need wait for no others."""
    now, own = clock.now(), untold().filter(deployment=deployment_id)
    recent = SafetyEntry.objects.filter(deployment=deployment_id, announced_at__gt=now - WINDOW)
    if recent.values("announced_at").distinct().count() >= MAX_MESSAGES:
        return own.none()
    old, imported = Q(is_batch=True), Q(is_batch=False, report__channel=Report.Channel.IMPORTED)
    if own.filter(old).exists() and (
        _working("catch_up") or _is_being_read(READ_BY_AN_OLDER_MODEL)
    ):
        own = own.exclude(old)
    arriving = Q(deployment=deployment_id, channel=Report.Channel.IMPORTED, embedding=None)
    if own.filter(imported).exists() and _is_being_read(arriving):
        own = own.exclude(imported)
    new = own.exclude(old | imported).aggregate(
        first=Min("listed_at"), last=Max("listed_at"), report=Max("report")
    )
    if new["first"]:
        is_flowing = now - new["last"] < QUIET or _is_being_read(
            Q(deployment=deployment_id, pk__gt=new["report"])
        )
        if is_flowing and now - new["first"] < MAX_WAIT:
            return own.filter(old | imported)
    return own


def _working(kind: str) -> QuerySet[Job]:
    """A job that keeps failing holds nothing back."""
    return Job.objects.filter(kind=kind, error="")


def _is_being_read(which: Q) -> bool:
    """Whether such reports are still to be assessed, among the blocks that jobs are owed for."""
    block = Cast("key", BigIntegerField())
    owed = _working("embed").aggregate(first=Min(block), last=Max(block))
    if owed["first"] is None:
        return False
    ids = owed["first"] * backlog.BLOCK, (owed["last"] + 1) * backlog.BLOCK - 1
    return backlog.unassessed().filter(which, pk__range=ids).exists()
