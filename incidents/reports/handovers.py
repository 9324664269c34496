"""What stays behind when a report is routed from one company to another.

Replies, remedies, and the messages and files that the reporter added, belong to the talk with the
company that had the report then. The log says which that was, for reports of any age.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from django.db.models import Min, QuerySet

from core.models import Audited, Entry
from incidents.models import Report
from incidents.reports.events import REPORT_ROUTED
from supplychain.models import Deployment

Row = TypeVar("Row", bound=Audited)


@dataclass(frozen=True)
class Stay:
    """The time that a report spent with a company that does not have it now."""

    event_ids: range
    ended_at: datetime


def former_stays(report: Report) -> list[Stay]:
    """List the report's stays with other companies.

    Oldest first. Time spent with the operator, or with the present company, is left out.
    """
    entries = Entry.objects.filter(model="incidents.report", record_id=report.pk).order_by("event")
    routings = [entry.event for entry in entries.filter(kind=REPORT_ROUTED).select_related("event")]
    if not routings:
        return []
    arrival = entries[0]
    siblings = Deployment.objects.filter(deployer__deployments=report.deployment_id)
    entitled = {None, *siblings.values_list("pk", flat=True)}
    # 0.1.0 did not log where a report came from. 0 stands for a company that is not known.
    holder = routings[0].data.get("from", None if _arrived_unrouted(report, arrival) else 0)
    stays, since = [], arrival.event_id
    for routing in routings:
        if holder not in entitled:
            stays.append(Stay(range(since + 1, routing.pk), routing.recorded_at))
        holder, since = routing.data["deployment"], routing.pk
    return stays


def _arrived_unrouted(report: Report, arrival: Entry) -> bool:
    """Its reporter typed a name that is no listed product's, or did not know where it happened."""
    nowhere = Report(salt=report.salt).digest("route")
    return bool(report.product) or (arrival.digests or {}).get("route") == nowhere


def passed_on(report: Report, rows: QuerySet[Row]) -> QuerySet[Row]:
    """Those of a report's messages, files or remedies that the company that has it may read."""
    if not (stays := former_stays(report)):
        return rows
    entries = Entry.objects.filter(
        model=rows.model._meta.label_lower, record_id__in=rows.values("pk")
    )
    made = entries.values_list("record_id").annotate(Min("event"))
    behind = [pk for pk, event_id in made if any(event_id in stay.event_ids for stay in stays)]
    return rows.exclude(pk__in=behind)


def routed(reports: QuerySet[Report]) -> QuerySet[Report]:
    """Those that the operator has routed. No other can have left anything behind."""
    entries = Entry.objects.filter(
        model="incidents.report", kind=REPORT_ROUTED, record_id__in=reports.values("pk")
    )
    return Report.objects.filter(pk__in=entries.values("record_id"))
