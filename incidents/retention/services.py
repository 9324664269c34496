"""Legal holds, the erasures that wait for them, and the operator's own."""

from collections.abc import Callable
from itertools import groupby

from django.db import transaction
from django.db.models import QuerySet

from core import clock
from core.actors import SYSTEM, Actor
from core.db.batches import batches
from core.errors import Conflict, Refused
from core.jobs import queue
from core.log import events
from core.text import checked
from incidents.fields import MAX_NOTE
from incidents.models import Incident, Report
from incidents.models.retention import ErasureRequest, Hold
from incidents.reports.erased import Cause
from incidents.reports.locking import fresh_report
from incidents.retention import erasing, selectors
from incidents.retention.events import (
    ERASURE_DEFERRED,
    HOLD_LIFTED,
    HOLD_PLACED,
    REPORT_SHARING_CHANGED,
)
from supplychain.locking import lock
from supplychain.models import Deployment

BATCH = 50
OPERATORS_CAUSES = [Cause.REPORTER, Cause.REQUEST, Cause.UNLAWFUL, Cause.MISTAKE]


@transaction.atomic
def place_hold(
    *,
    actor: Actor,
    reason: str,
    report: Report | None = None,
    incident: Incident | None = None,
    deployment: Deployment | None = None,
) -> Hold:
    actor.require_operator()
    if [report, incident, deployment].count(None) != 2:
        raise Refused("Name exactly one report, incident or deployment.")
    if report:
        fresh_report(report.pk)
    elif held := deployment or (incident and incident.deployment):
        lock(held.pk)
    reason = checked(reason, "reason", MAX_NOTE, required=True)
    hold = Hold(report=report, incident=incident, deployment=deployment, reason=reason)
    events.save(actor, HOLD_PLACED, hold)
    return hold


@transaction.atomic
def lift_hold(*, actor: Actor, hold: Hold) -> Hold:
    actor.require_operator()
    hold = Hold.objects.select_for_update().get(pk=hold.pk)
    if hold.lifted_at:
        raise Conflict("This hold has been lifted already.")
    hold.lifted_at = clock.now()
    events.save(actor, HOLD_LIFTED, hold, "lifting")
    return hold


def defer_erasure(actor: Actor, report: Report) -> None:
    """Record a request to erase a held report, and stop sharing it beyond the deployer."""
    if ErasureRequest.objects.filter(report=report).exists():
        return
    report.share_with_providers = report.share_with_researchers = False
    events.save(actor, REPORT_SHARING_CHANGED, report, "consent")
    events.save(actor, ERASURE_DEFERRED, ErasureRequest(report=report), about=[report])
    queue.enqueue("list_erasures")


@transaction.atomic
def erase_as_operator(
    *, actor: Actor, report: Report, cause: str, despite_clocks: bool = False
) -> None:
    actor.require_operator()
    if cause not in OPERATORS_CAUSES:
        raise Refused(f"The causes are: {', '.join(OPERATORS_CAUSES)}.", field="cause")
    report = fresh_report(report.pk)
    if Report.objects.filter(selectors.under_hold(), pk=report.pk).exists():
        raise Conflict("This report is under a legal hold. Lift that first.")
    if selectors.is_held(report) and not despite_clocks:
        raise Conflict("A legal filing on its incident is still owed.", field="despite_clocks")
    erasing.erase(actor, [report], cause)


def erase_each(which: Callable[[], QuerySet[Report]], cause: str, actor: Actor = SYSTEM) -> int:
    """Erase the reports that are due.

    In short transactions. `which` is asked again under the lock, so that late news counts.
    """
    count = 0
    rows = list(which().order_by("deployment_id", "pk").values_list("deployment", "pk"))
    for deployment_id, own in groupby(rows, lambda row: row[0]):
        for ids in batches((pk for _, pk in own), BATCH):
            with transaction.atomic():
                if deployment_id:
                    lock(deployment_id)
                locked = Report.objects.select_for_update(no_key=True).filter(pk__in=ids)
                if reports := list(which().filter(pk__in=[row.pk for row in locked.only("pk")])):
                    erasing.erase(actor, reports, cause)
                    count += len(reports)
    return count


def erase_requested() -> None:
    erase_each(lambda: selectors.unheld().filter(erasure_request__isnull=False), Cause.REPORTER)
