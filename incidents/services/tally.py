"""Keeping an incident's counts and priority in step with its reports."""

from collections.abc import Iterable

from django.db.models import Count, F, Max, Min

from core import clock
from core.batches import batches
from core.jobs import queue
from incidents.choices import Dismissal, Severity
from incidents.models import Evidence, Incident, Message, Report

_COUNTS = {
    "report_count": Count("pk"),
    "voice_count": Count("voice", distinct=True),
    "first_report_at": Min("received_at"),
    "last_report_at": Max("received_at"),
    "gravity": Max("gravity"),
}
_EMPTY = {"report_count": 0, "voice_count": 0, "gravity": Severity.LOW}


def recount(incidents: Iterable[Incident]) -> None:
    for batch in batches(incidents):
        rows = Report.objects.filter(incident__in=batch).values("incident")
        counts = {
            row["incident"]: {name: row[f"new_{name}"] for name in _COUNTS}
            for row in rows.annotate(**{f"new_{name}": sum for name, sum in _COUNTS.items()})
        }
        unread = Message.objects.filter(is_unread=True, report__incident__in=batch)
        unjudged = Evidence.objects.filter(
            recurrence=Evidence.Recurrence.POSSIBLE,
            is_overruled=False,
            report__incident__in=batch,
            fix=F("report__incident__fix"),
        )
        written = set(unread.values_list("report__incident", flat=True))
        doubtful = set(unjudged.values_list("report__incident", flat=True))
        for incident in batch:
            for name, value in counts.get(incident.pk, _EMPTY).items():
                setattr(incident, name, value)
            incident.attention = _attention(incident, doubtful, written)
            incident.priority = incident.rank()
            incident.save(update_fields=[*_COUNTS, "attention", "priority"])


def _attention(incident: Incident, doubtful: set[int], written: set[int]) -> str:
    known = max(incident.gravity_seen, incident.severity or 0, Severity.MODERATE)
    if incident.answered_at and incident.gravity > known:
        return Incident.Attention.GRAVER
    if incident.pk in doubtful:
        return Incident.Attention.RECURRENCE
    # More complaints about billing are no news, but more about a harm that was denied are.
    is_denied = incident.dismissal not in ("", Dismissal.NOT_AI_HARM)
    if is_denied and incident.voice_count > incident.voices_seen:
        return Incident.Attention.MORE
    return Incident.Attention.MESSAGE if incident.pk in written else ""


def touch(incident: Incident) -> list[tuple[Incident, str]]:
    """Mark that a person has worked on the incident. Gives the change, for the caller's event."""
    if incident.touched:
        return []
    incident.touched = True
    incident.store("touch")
    return [(incident, "touch")]


def answer(incident: Incident) -> list[tuple[Incident, str]]:
    """Mark that a person has decided something, knowing the reports that are there now."""
    is_first = incident.answered_at is None
    incident.touched, incident.answered_at = True, incident.answered_at or clock.now()
    incident.store("touch")
    see(incident)
    return [(incident, "touch")] if is_first else []


def see(incident: Incident) -> None:
    incident.gravity_seen, incident.voices_seen = incident.gravity, incident.voice_count
    incident.save(update_fields=["gravity_seen", "voices_seen"])


def outdate(deployment_id: int, incident_ids: Iterable[int]) -> None:
    """Owe these incidents a new working title, terms and centre."""
    for batch in batches(incident_ids):
        Incident.objects.filter(pk__in=batch).update(revision=F("revision") + 1)
    queue.enqueue("group", deployment_id)
