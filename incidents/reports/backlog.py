"""What the jobs still owe. Only jobs and the operator's commands read this."""

from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet

from core.jobs import queue
from incidents.engine.encoding.models import READER
from incidents.models import Report
from incidents.models.masked import BEING_MASKED

REPORTS_PER_WAIT = 2000
SETTLED_WHOLE = 50_000  # the most reports that are regrouped together


def _readable() -> QuerySet[Report]:
    routed = Report.objects.filter(deployment__isnull=False, erased_at=None)
    return routed.exclude(status=Report.Status.QUARANTINED)


def unassessed() -> QuerySet[Report]:
    """Every report is assessed, also one that is unrouted or quarantined."""
    return Report.objects.filter(erased_at=None).exclude(assessment__reader=READER)


def unembedded() -> QuerySet[Report]:
    return _readable().filter(
        Q(embedding=None)
        | ~Q(embedding__encoder=settings.ENCODER)
        | (Q(embedding__summary_vector=None) & ~Q(masked_summary=""))
    )


def unsettled() -> list[int]:
    waiting = _readable().filter(status=Report.Status.WAITING)
    return list(waiting.values_list("deployment", flat=True).distinct())


def settle_delay(deployment_id: int) -> timedelta:
    """How long to wait before regrouping a deployment.

    Settling reads a whole deployment, so a large one gathers more arrivals first.
    """
    size = Report.objects.filter(deployment=deployment_id)[:SETTLED_WHOLE].count()
    return timedelta(seconds=settings.SETTLE_SECONDS * max(1, size / REPORTS_PER_WAIT))


BLOCK = 128  # reports are embedded in blocks of neighbouring ids


def in_block(reports: QuerySet[Report], block: int) -> QuerySet[Report]:
    return reports.filter(pk__gte=block * BLOCK, pk__lt=(block + 1) * BLOCK)


def owe_embedding(report_ids: Iterable[int]) -> None:
    for block in sorted({pk // BLOCK for pk in report_ids}):
        queue.enqueue("embed", block)


def unread() -> QuerySet[Report]:
    """The reports that are still to be masked, assessed or embedded."""
    return Report.objects.filter(BEING_MASKED) | unassessed() | unembedded()


def owe_all() -> None:
    queue.enqueue("catch_up")


def owe_next_block(before: int | None) -> None:
    """Owe the newest block that is unread, and after it the search for the next.

    So a new report waits for one block at most, however many are stored.
    """
    owed = unread() if before is None else unread().filter(pk__lt=before * BLOCK)
    if pk := owed.order_by("-pk").values_list("pk", flat=True).first():
        owe_embedding([pk])
        queue.enqueue("catch_up", pk // BLOCK)
