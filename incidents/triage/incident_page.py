"""What an incident's page shows beside its reports."""

from dataclasses import dataclass

from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, When

from core.actors import Actor
from incidents.fixes import verdicts
from incidents.models import Correction, Evidence, Fix, Incident, Report
from incidents.reports import access, visible
from incidents.reports.visible import VisibleReport
from supplychain.lineage.graph import Trace, Traces
from supplychain.models import Release
from supplychain.registry.attribution import Mismatch


@dataclass(frozen=True)
class Source:
    release: Release | None
    trace: Trace
    reports: int
    conflict: str


def sources(viewer: Actor, incident: Incident) -> list[Source]:
    """The releases that its reports are attributed to, commonest first."""
    is_inside = access.is_insider(viewer, incident.deployment)
    own = (Report.objects if is_inside else access.counted_reports(viewer)).filter(
        incident=incident
    )
    rows = own.values_list("release", "model_set", "conflict").annotate(n=Count("pk"))
    counts = list(rows.order_by("-n")[:8])
    releases, traces = Release.objects.in_bulk([row[0] for row in counts if row[0]]), Traces()
    return [
        Source(releases.get(pk), traces[models], count, conflict and Mismatch(conflict).label)
        for pk, models, conflict, count in counts
    ]


def _own(viewer: Actor, incident: Incident) -> QuerySet[Report]:
    """With no condition but the incident, so that the database goes by its indexes."""
    is_inside = access.is_insider(viewer, incident.deployment)
    return incident.reports.all() if is_inside else Report.objects.none()


def voices(viewer: Actor, incident: Incident) -> QuerySet[Report]:
    """One report for each text, gravest and newest first."""
    same = Report.objects.filter(incident=incident, voice=OuterRef("voice"))
    # As a CASE, PostgreSQL checks it for the rows of one page, and does not join all of them.
    is_first = Case(When(Exists(same.filter(pk__lt=OuterRef("pk"))), then=False), default=True)
    return visible.for_lists(_own(viewer, incident).filter(is_first)).order_by("-gravity", "-pk")


def copies(viewer: Actor, report: Report) -> QuerySet[Report]:
    same = access.inside_reports(viewer).filter(deployment=report.deployment_id, voice=report.voice)
    return same.exclude(pk=report.pk).order_by("pk")


def with_copies(
    viewer: Actor, incident: Incident, reports: list[Report]
) -> list[tuple[VisibleReport, int]]:
    own = _own(viewer, incident)
    counted = own.filter(voice__in=[report.voice for report in reports]).values_list("voice")
    counts = dict(counted.annotate(Count("pk")))
    return [(visible.read(viewer, report), counts[report.voice] - 1) for report in reports]


def linked(viewer: Actor, incident: Incident) -> list[VisibleReport]:
    found = access.inside_reports(viewer).filter(second_links__incident__in=incident.family())
    return visible.read_all(viewer, visible.for_lists(found.exclude(incident=incident).distinct()))


def unread(viewer: Actor, incident: Incident) -> QuerySet[Report]:
    return _own(viewer, incident).filter(messages__is_unread=True).distinct().only("pk")


def unseen(viewer: Actor, incident: Incident) -> int:
    """How many reports have come since a person last looked."""
    return _own(viewer, incident).filter(review=None).count() if incident.answered_at else 0


def fixes(viewer: Actor, incident: Incident) -> QuerySet[Fix]:
    """Every fix meant for it, or for an incident merged into it, newest first."""
    ours = access.fixes(viewer).filter(coverage__incident__in=incident.family())
    against = Evidence.objects.filter(verdicts.AGAINST, fix=OuterRef("pk"))
    return ours.annotate(has_failed=Exists(against)).distinct().order_by("-pk")


def telling_evidence(viewer: Actor, incident: Incident) -> list[tuple[Evidence, VisibleReport]]:
    """Answers and recurrences, those against the fix first, and those against earlier fixes."""
    if not access.is_insider(viewer, incident.deployment):
        return []
    against = Q(worked=False) | Q(recurrence=Evidence.Recurrence.YES)
    telling = Q(worked__isnull=False) | ~Q(recurrence="") | Q(is_judged=True)
    earlier = Evidence.objects.filter(against, incident__in=incident.family())
    rows = verdicts.evidence_on(incident).filter(telling) | earlier
    found = rows.select_related("report__deployment").order_by(
        "is_overruled", "recurrence", "worked"
    )
    ranked = sorted(found[:100], key=lambda row: bool(row.worked) and not row.recurrence)
    return [(row, visible.read(viewer, row.report)) for row in ranked]


def undoable(viewer: Actor, incident: Incident) -> QuerySet[Correction]:
    return access.corrections(viewer).filter(target=incident, undone_at=None).order_by("-pk")[:20]
