"""Which incidents are tasks: those where someone is waiting or in danger, or a problem repeats.

Only a task has a deadline. Everything that treats an unanswered incident as work goes by
`Incident.owed_since`, which is set here alone.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.db.models import Case, Count, F, Min, OuterRef, QuerySet, Subquery, When

from core import clock
from incidents.choices import Kind, Severity
from incidents.models import Downgrade, Incident, Message, Report
from supplychain.duties.selectors import answer_days

Owed = Incident.Owed
FIELDS = ("owed_for", "owed_since")
# A problem repeats at one voice for so many of its product's reports, within these bounds.
REPORTS_PER_VOICE, MIN_VOICES, MAX_VOICES = 500, 3, 10
SERIOUS_VOICES = 2  # are enough on any product
# These have no time of their own, and so run from when they were found. A wait has its report's.
_FOUND = (Owed.DANGER, Owed.REPEATS)


def waited_for(reports: QuerySet[Report]) -> QuerySet[Any]:
    """Keep the reports whose reporter came to the site or has written, and add `waiting_since`."""
    written = Message.objects.filter(report=OuterRef("pk"), from_reporter=True)
    since = Case(
        When(channel=Report.Channel.FIRST_HAND, then=F("received_at")),
        default=Subquery(written.order_by("sent_at").values("sent_at")[:1]),
    )
    return reports.annotate(waiting_since=since).filter(waiting_since__isnull=False)


def voices_needed(deployment_id: int, at: datetime) -> int:
    """How many different reports about the AI made a repeating problem, at the product's size."""
    reports = Report.objects.filter(deployment=deployment_id, received_at__lte=at)
    return max(MIN_VOICES, reports[: MAX_VOICES * REPORTS_PER_VOICE].count() // REPORTS_PER_VOICE)


def count(incidents: Sequence[Incident]) -> None:
    """Set `FIELDS` on each incident, for the caller to save. Its level must be up to date.

    An emptied one keeps them, for auditors and for the undoing of its merge.
    """
    reports = Report.objects.filter(incident__in=incidents).order_by()
    waits = dict(waited_for(reports).values_list("incident").annotate(Min("waiting_since")))
    about_ai = reports.filter(assessment__kind=Kind.AI).values_list("incident")
    voices = dict(about_ai.annotate(Count("voice", distinct=True)))
    serious = dict(
        about_ai.filter(gravity__gte=Severity.SERIOUS).annotate(Count("voice", distinct=True))
    )
    now, needed = clock.now(), cache(voices_needed)
    for incident in (item for item in incidents if item.report_count):
        found_at = incident.owed_since if incident.owed_for in _FOUND else None
        heard = voices.get(incident.pk, 0)
        # By the product's size when it was found, or a large import would end tasks.
        is_many = heard >= MIN_VOICES and heard >= needed(incident.deployment_id, found_at or now)
        if incident.level == Severity.CRITICAL:
            incident.owed_for = Owed.DANGER
        elif is_many or serious.get(incident.pk, 0) >= SERIOUS_VOICES:
            incident.owed_for = Owed.REPEATS
        elif not (found_at and _stands(incident, found_at)):
            incident.owed_for = Owed.WAITING if incident.pk in waits else ""
        times = [waits.get(incident.pk), (found_at or now) if incident.owed_for in _FOUND else None]
        incident.owed_since = min(filter(None, times), default=None)


def _stands(incident: Incident, since: datetime) -> bool:
    """Whether a task outlives its reason: it is late, or people have split it or reclassed it."""
    reclassed = Downgrade.objects.filter(report__incident=incident, ended_at=None)
    return (
        incident.touched
        or since + timedelta(days=answer_days(incident.deployment)) < clock.now()
        or reclassed.exclude(to=Downgrade.To.NO_DANGER).exists()
    )


def carry(emptied: Incident, heir: Incident) -> None:
    """Let a task's time run on in the incident that it was merged into, which is counted next."""
    if emptied.owed_for in _FOUND:
        heir.owed_for = heir.owed_for if heir.owed_for in _FOUND else emptied.owed_for
        heir.owed_since = min(filter(None, [heir.owed_since, emptied.owed_since]))
