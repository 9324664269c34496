"""What the language model is shown for matching: reports as lines, and a shortlist of incidents."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from incidents.assessment import names
from incidents.engine.encoding import reader
from incidents.engine.language_model import matching
from incidents.engine.language_model.answers import clipped
from incidents.grouping import describing
from incidents.language_model import backlog
from incidents.models import Embedding, Incident, Report, ReportAssessment

MAX_LINE = 240  # characters
MAX_COMPARED = 20_000  # incidents, those with the latest reports
LOOKED_AT = 30  # an incident's first reports, from which its examples are taken
_IS_PLACED = Q(assessment__match=ReportAssessment.Match.PLACED)


@dataclass(frozen=True)
class Shown:
    incident_id: int
    examples: list[Report]
    candidate: matching.Candidate


def line(report: Report) -> str:
    """A report in one masked line. A reporter's summary may say little, so their text follows."""
    masked = report.masked
    if report.summary_source == Report.SummarySource.MODEL:
        return str(masked.summary)
    parts = masked.summary, masked.text, reader.script(masked.transcript)[0]
    return clipped(" ".join(" | ".join(filter(None, parts)).split()), MAX_LINE)


def established(deployment_id: int) -> QuerySet[Incident]:
    """Those that a person or the model has formed. The encoder's others are yet to be matched."""
    live = Incident.objects.filter(deployment=deployment_id, merged_into=None, report_count__gt=0)
    placed = Report.objects.filter(_IS_PLACED, incident=OuterRef("pk"))
    return live.filter(Q(touched=True) | Exists(placed))


def shortlist(deployment_id: int, reports: Sequence[Report], count: int) -> list[Shown]:
    """All the established incidents while they are few, and else those nearest to the reports."""
    incidents = established(deployment_id)
    if incidents[count:].exists():
        incidents = incidents.filter(pk__in=_nearest(deployment_id, reports, count))
    shown = filter(None, map(_show, incidents.defer("centroid")))
    return sorted(shown, key=lambda item: item.examples[0].pk)


def _nearest(deployment_id: int, reports: Sequence[Report], count: int) -> list[int]:
    describing.describe_outdated(deployment_id)  # so that the last batch's incidents have centres
    latest = established(deployment_id).order_by("-last_report_at", "-pk")
    described = latest.filter(encoder=settings.ENCODER, centroid__isnull=False)
    centres = dict(described.values_list("pk", "centroid")[:MAX_COMPARED])
    own = Embedding.objects.filter(report__in=reports, encoder=settings.ENCODER)
    vectors = list(own.values_list("vector", flat=True))
    if not (centres and vectors):  # half way through a change of encoder
        return list(latest.values_list("pk", flat=True)[:count])
    ids, blobs = list(centres), list(centres.values())
    places = matching.shortlist(describing.centres(vectors), describing.centres(blobs), count)
    return [ids[at] for at in places]


def _show(incident: Incident) -> Shown | None:
    own = backlog.sendable().filter(incident=incident).order_by("pk")
    members = list((own if incident.touched else own.filter(_IS_PLACED))[:LOOKED_AT])
    if not members:
        return None
    by_line = {line(report): report for report in reversed(members)}
    lines = matching.spread([line(report) for report in members])
    title = incident.working_title if incident.is_titled_by_model else ""
    if incident.title:  # a person wrote it, perhaps from a report's unmasked words
        title = names.mask_about(members[0], incident.title)
    return Shown(incident.pk, [by_line[text] for text in lines], matching.Candidate(title, lines))
