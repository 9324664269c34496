"""The daily mail to each trust team: counts and links, for the deployments that have news."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q

from core import clock
from core.accounts.selectors import triagers
from core.actors import SYSTEM
from core.models import Event
from core.organisations import notices
from incidents.alerts.services import GRAVE
from incidents.fixes.events import FAILURES
from incidents.models import Digest
from incidents.models.incidents import TO_DO
from incidents.reports import access
from incidents.triage import queues
from supplychain.models import Deployment


def send_if_due() -> None:
    """Send the digest, if it is time.

    Covers all since the last digest, so that a day when the site was down is not skipped.
    """
    now, last = clock.now(), Digest.objects.order_by("day").last()
    if now.hour < settings.DIGEST_HOUR or (last and last.day >= now.date()):
        return
    since = last.covers_until if last else now - timedelta(days=1)
    sections = defaultdict(list)
    for deployment, counts in _news(since, now).items():
        for user in triagers(deployment.deployer):
            sections[user].append({"deployment": deployment, **counts})
    with transaction.atomic():
        Digest.objects.create(day=now.date(), covers_until=now)
        for user, own in sections.items():
            notices.send([user], "digest", {"sections": own, "since": since})


def _news(since: datetime, until: datetime) -> dict[Deployment, dict[str, int]]:
    def within(field: str) -> Q:
        return Q(**{f"{field}__gt": since, f"{field}__lte": until})

    arrived = access.inside_reports(SYSTEM).filter(within("received_at")).order_by()
    reports = dict(arrived.values_list("deployment").annotate(Count("pk")))
    failures = Event.objects.filter(within("recorded_at"), kind__in=FAILURES)
    failed = [data["incident"] for data in failures.values_list("data", flat=True)]
    news = {}
    for deployment in access.deployments(SYSTEM):
        incidents = access.live_incidents(SYSTEM).filter(deployment=deployment)
        counts = queues.with_due_dates(incidents).aggregate(
            opened=Count("pk", filter=within("opened_at")),
            tasks=Count("pk", filter=within("owed_since") & TO_DO),
            failed=Count("pk", filter=Q(pk__in=failed)),
            open=Count("pk", filter=TO_DO),
            overdue=Count("pk", filter=Q(answer_due_at__lte=until)),
            fell_due=Count("pk", filter=within("answer_due_at")),
            grave=Count("pk", filter=TO_DO & GRAVE),
        )
        counts["reports"] = reports.get(deployment.pk, 0)
        if any(counts[name] for name in ("reports", "opened", "tasks", "failed", "fell_due")):
            news[deployment] = counts
    return news
