"""Mending what release 0.1.0 stored about holds and erasures."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from core.actors import SYSTEM
from core.db.batches import batches
from core.log import events
from core.models import Entry, Event
from incidents.models import Report
from incidents.reports import blanking, holding
from incidents.reports.events import QUOTE_BLANKED, REPORT_ROUTED
from incidents.retention import shredding
from incidents.retention.events import ERASURES_MENDED
from supplychain.locking import lock

INCIDENT, REPORT = "incidents.incident", "incidents.report"


class Span(NamedTuple):
    """A stretch of the log, from one event until another, by their ids."""

    start: float
    end: float = math.inf

    def overlap(self, other: "Span") -> "Span | None":
        shared = Span(max(self.start, other.start), min(self.end, other.end))
        return shared if shared.start < shared.end else None


def restore_holds() -> None:
    """Give each standing hold the reports that were moved or routed out from under it."""
    for hold in holding.all_holds():
        if not (first := _entries(hold.record._meta.label_lower, hold.record.pk).first()):
            continue
        since = Span(first.event_id)
        if hold.incident:
            place, found = hold.incident.deployment_id, _once_in_incident(hold.incident.pk, since)
        elif hold.deployment_id:
            place, found = hold.deployment_id, _once_in_deployment(hold.deployment_id, since)
        else:
            continue
        for ids in batches(set(found)):
            with transaction.atomic():
                lock(place)
                holding.tie(hold, holding.untied(hold, Report.objects.filter(pk__in=ids)))


def finish_erasures() -> None:
    """End the wait of reports that were erased before grouping, and owe the files a rewrite."""
    erased = Report.objects.exclude(erased_at=None)
    waiting = erased.filter(status=Report.Status.WAITING)
    for ids in batches(list(waiting.values_list("pk", flat=True)), 100):
        with transaction.atomic():
            locked = waiting.filter(pk__in=ids).select_for_update(no_key=True)
            if reports := [report for report in locked if "placement" in blanking.intact(report)]:
                for report in reports:
                    report.status = Report.Status.ERASED
                    report.store("placement")
                changed = [(report, "placement") for report in reports]
                events.record(SYSTEM, ERASURES_MENDED, changed=changed)
    if erased.exists():
        shredding.owe_compaction()


def _entries(model: str, pk: int) -> QuerySet[Entry]:
    return Entry.objects.filter(model=model, record_id=pk).order_by("event_id")


def _history(model: str, pk: int, aspect: str) -> Iterator[tuple[Entry, Span]]:
    """Each entry that set an aspect, with how long its value lasted."""
    entries = _entries(model, pk).exclude(kind=QUOTE_BLANKED)  # which changes only the salt
    changes = [entry for entry in entries if aspect in (entry.digests or ())]
    for entry, following in pairwise([*changes, None]):
        if entry:
            yield entry, Span(entry.event_id, following.event_id if following else math.inf)


def _had(report_id: int, aspect: str, during: Span, **values: Any) -> bool:
    """Whether a report's aspect had these values at some time in a span of the log.

    The log holds only digests, but the report's salt lets a guess be tested against them.
    """
    salt = Report.objects.values_list("salt", flat=True).get(pk=report_id)
    digest = Report(salt=salt, **values).digest(aspect)
    history = _history(REPORT, report_id, aspect)
    return any(
        digest in (entry.digests or {}).values() and during.overlap(span) for entry, span in history
    )


def _reports_of(logged: QuerySet[Event] | list[int]) -> set[int]:
    entries = Entry.objects.filter(model=REPORT, event__in=logged)
    return set(entries.values_list("record_id", flat=True))


def _once_in_incident(pk: int, during: Span) -> Iterator[int]:
    """The reports that were in an incident, or in one that it led to at the time."""
    candidates = set(Report.objects.filter(incident=pk).values_list("pk", flat=True))
    later = _entries(INCIDENT, pk).filter(event_id__gte=int(during.start))
    for event_id, data in later.values_list("event_id", "event__data"):
        if isinstance(left := data.get("left"), dict) and str(pk) in left:
            candidates |= _reports_of([event_id])
    for report_id in candidates:
        if _had(report_id, "placement", during, status=Report.Status.GROUPED, incident_id=pk):
            yield report_id
    for entry, span in _history(INCIDENT, pk, "redirect"):
        heir = entry.event.data.get("merged", {}).get(str(pk))
        if heir and (shared := during.overlap(span)):
            yield from _once_in_incident(heir, shared)


def _once_in_deployment(pk: int, during: Span) -> Iterator[int]:
    routings = Event.objects.filter(kind=REPORT_ROUTED, pk__gte=int(during.start))
    for report_id in _reports_of(routings):
        if _had(report_id, "route", during, deployment_id=pk):
            yield report_id
