"""Keeping an incident's counts and priority in step with its reports."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, QuerySet, Subquery

from core import clock
from core.db.batches import batches
from core.jobs import queue
from incidents.choices import Dismissal, Severity
from incidents.models import Announcement, Evidence, Incident, Message, Report, SafetyEntry
from incidents.models.incidents import ReportReview
from incidents.reports import incident_themes, owing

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
        before = {incident.pk: (incident.level, incident.attention) for incident in batch}
        for incident in batch:
            for name, value in counts.get(incident.pk, _EMPTY).items():
                setattr(incident, name, value)
        incident_themes.count(batch)
        unseen = _set_levels(batch)
        owing.count(batch)
        for incident in batch:
            incident.attention = _attention(incident, unseen[incident.pk], doubtful, written)
            incident.priority = incident.rank()
            incident.save(
                update_fields=[
                    *_COUNTS,
                    *incident_themes.FIELDS,
                    *owing.FIELDS,
                    "reported_level",
                    "attention",
                    "priority",
                ]
            )
            if _is_critical_again(incident, *before[incident.pk]):
                Announcement.objects.filter(incident=incident, news="grave").delete()


def _weigh(ids: list[int]) -> tuple[Counter[int], Counter[int], Counter[int]]:
    """By incident: the gravest rating, and the gravest report that nobody has rated, or seen.

    A person's look at a report also covers its copies.
    """
    rated: Counter[int] = Counter()
    unrated: Counter[int] = Counter()
    unseen: Counter[int] = Counter()
    reviews = ReportReview.objects.filter(report__incident__in=ids)
    for pk, severity, added in reviews.values_list("report__incident").annotate(
        Max("severity"), Max("added_gravity")
    ):
        rated[pk], unrated[pk] = severity or 0, added
    voices = Report.objects.filter(incident__in=ids, gravity__gt=Severity.LOW)
    for pk, _, gravity, replaced in voices.values_list("incident", "voice").annotate(
        Max("gravity"), Max("review__rated_gravity")
    ):
        if gravity > (replaced or 0):
            unrated[pk] = max(unrated[pk], gravity)
        if replaced is None:
            unseen[pk] = max(unseen[pk], gravity)
    return rated, unrated, unseen


def gravest_unrated(incident: Incident) -> int:
    return _weigh([incident.pk])[1][incident.pk]


def _set_levels(incidents: Sequence[Incident]) -> Counter[int]:
    """Set each one's `reported_level`, and give the gravity of the gravest that nobody has seen."""
    rated, unrated, unseen = _weigh([incident.pk for incident in incidents if incident.touched])
    dangerous, cleared = _judged_for_safety(incidents)
    for incident in incidents:
        news = unrated[incident.pk] if incident.touched else incident.gravity
        if incident.pk in dangerous:
            news = Severity.CRITICAL
        elif incident.pk in cleared:
            news = min(news, Severity.SERIOUS)
        if incident.severity and news < Severity.SERIOUS:
            news = 0  # too common to set a person's severity aside
        incident.reported_level = max(rated[incident.pk], news, Severity.LOW)
    return unseen


def _judged_for_safety(incidents: Sequence[Incident]) -> tuple[set[int], set[int]]:
    """The incidents with a danger, and those whose every critical report was found to be none."""
    entries = SafetyEntry.objects.filter(report__incident__in=incidents)
    dangerous = entries.filter(raises_severity=True).values_list("report__incident", flat=True)
    critical = {incident.pk for incident in incidents if incident.gravity == Severity.CRITICAL}
    # Erasure ends an entry, but its judgement still counts.
    harmless = SafetyEntry.objects.filter(
        Q(ended_at=None) | Q(ended_at__gte=F("report__erased_at")),
        report=OuterRef("pk"),
        verdict=SafetyEntry.Verdict.NO_DANGER,
    )
    left = Report.objects.filter(
        ~Exists(harmless), incident__in=critical, gravity=Severity.CRITICAL
    )
    return set(dangerous), critical - set(left.values_list("incident", flat=True).distinct())


def _is_critical_again(incident: Incident, level: int, attention: str) -> bool:
    """Whether the team is owed a new alert, though it may have had one for a false alarm."""
    is_flagged = incident.attention == Incident.Attention.GRAVER
    is_news = level < Severity.CRITICAL or (is_flagged and attention != incident.attention)
    return bool(incident.answered_at) and incident.level == Severity.CRITICAL and is_news


def _attention(incident: Incident, unseen: int, doubtful: set[int], written: set[int]) -> str:
    known = max(incident.gravity_seen, incident.severity or 0, Severity.MODERATE)
    if incident.answered_at and incident.level > known:
        return Incident.Attention.GRAVER
    # A dismissal says that the gravity of the reports then there was no cause for alarm.
    if incident.dismissal and unseen >= Severity.SERIOUS:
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


def answer(incident: Incident, *, only: Report | None = None) -> list[tuple[Incident, str]]:
    """Mark that a person has decided something, knowing the reports there now, or `only` one."""
    is_first = incident.answered_at is None
    incident.touched, incident.answered_at = True, incident.answered_at or clock.now()
    incident.store("touch")
    look_at(incident.reports.filter(pk=only.pk) if only else incident.reports.all())
    if is_first or not only:
        _know(incident)
    return [(incident, "touch")] if is_first else []


def see(incident: Incident) -> None:
    """Mark that a person has read the reports that are there now."""
    look_at(incident.reports.all())
    _know(incident)


def _know(incident: Incident) -> None:
    _set_levels([incident])
    incident.gravity_seen, incident.voices_seen = incident.level, incident.voice_count
    incident.save(update_fields=["gravity_seen", "voices_seen"])


def look_at(reports: QuerySet[Report]) -> None:
    new = reports.filter(review=None).values_list("pk", flat=True)
    ReportReview.objects.bulk_create((ReportReview(report_id=pk) for pk in new), batch_size=2000)


def rate(reports: QuerySet[Report], severity: int | None) -> None:
    """Let a person's severity replace the gravity of these reports, or with None, stop doing so."""
    look_at(reports)
    gravity = Subquery(Report.objects.filter(pk=OuterRef("pk")).values("gravity"))
    ReportReview.objects.filter(report__in=reports).update(
        severity=severity, rated_gravity=gravity if severity else 0, added_gravity=0
    )
    dangers = SafetyEntry.objects.filter(report__in=reports, verdict=SafetyEntry.Verdict.DANGER)
    (dangers if severity else dangers.filter(ended_at=None)).update(raises_severity=not severity)


def outdate(deployment_id: int, incident_ids: Iterable[int]) -> None:
    """Mark these incidents as needing a new working title, terms and centroid."""
    for batch in batches(incident_ids):
        Incident.objects.filter(pk__in=batch).update(revision=F("revision") + 1)
    queue.enqueue("group", deployment_id)
