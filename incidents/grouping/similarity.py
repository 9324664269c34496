"""What is like what, and why reports were grouped as they were. Loads scikit-learn."""

from dataclasses import dataclass, field

import numpy as np
from django.conf import settings
from django.db.models import Count

from core.actors import Actor
from incidents.engine.clustering import grouping, sketches
from incidents.engine.clustering.ranking import fit_scores
from incidents.engine.clustering.reference import Reference
from incidents.engine.clustering.similarity import unit
from incidents.grouping import encoding, index, voices
from incidents.grouping.describing import centres, with_centres
from incidents.models import Correction, Embedding, EncoderReference, Incident, Report
from incidents.reports import access, visible
from incidents.reports.visible import VisibleReport

LIKELY_DUPLICATE = 0.5
MAX_SPREAD = 500  # the newest reports of an incident
SHORTLIST = 300  # of a large deployment's reports, to find an incident's duplicates by


@dataclass(frozen=True)
class Spread:
    typical: list[VisibleReport]
    outliers: list[VisibleReport]


@dataclass(frozen=True)
class Candidates:
    reports: list[VisibleReport] = field(default_factory=list)
    incidents: list[Incident] = field(default_factory=list)


@dataclass(frozen=True)
class Call:
    """How close the call was, in the similarity that grouping uses."""

    neighbours: list[tuple[VisibleReport, float]]
    closeness: grouping.Closeness
    rival: Incident | None

    @property
    def verdict(self) -> str:
        own, rival, cut = self.closeness.own, self.closeness.rival or 0, self.closeness.cut
        margin = cut - rival if own is None else own - max(rival, cut)
        return "A clear call" if margin > 0.1 else "A close call"


def _is_ready(viewer: Actor, item: Incident | Report) -> bool:
    """A page never loads the encoder for this: the first grouping job stores the reference."""
    stored = EncoderReference.objects.filter(encoder=settings.ENCODER)
    return access.is_insider(viewer, item.deployment) and stored.exists()


def spread(viewer: Actor, incident: Incident, count: int = 3) -> Spread:
    """The reports nearest to the incident's centre, and the farthest."""
    own = Embedding.objects.filter(
        report__in=voices.newest_of(incident.pk, MAX_SPREAD), encoder=settings.ENCODER
    )
    newest_first = own.order_by("-report_id").values_list("report__voice", "report", "vector")
    rows = list({voice: (pk, vector) for voice, pk, vector in newest_first}.values())
    if len(rows) <= 2 * count or not _is_ready(viewer, incident):
        return Spread([], [])  # so few all fit on the page
    reference = encoding.reference()
    points = unit(centres([row[1] for row in rows]) - reference.mean)
    ids = [rows[at][0] for at in np.argsort(-(points @ points.mean(axis=0)))]
    return Spread(*(visible.read_ids(viewer, some[:count]) for some in (ids, ids[::-1])))


def duplicates(viewer: Actor, incident: Incident, count: int = 4) -> list[Incident]:
    is_current = incident.centroid and incident.encoder == settings.ENCODER
    if not (is_current and _is_ready(viewer, incident)):
        return []
    reference, typical = encoding.reference(), with_centres().filter(deployment=incident.deployment)
    rivals = typical
    if voices.is_large(incident.deployment_id):
        near = _near_outside(incident, index.of(incident.deployment_id), reference)
        rivals, typical = typical.filter(pk__in={incident.pk, *near}), typical[:SHORTLIST]
    rows = list(rivals.values_list("pk", "centroid"))
    ids = [row[0] for row in rows]
    if incident.pk not in ids:
        return []
    means = usual = centres([row[1] for row in rows])
    if typical is not rivals:
        usual = centres(list(typical.values_list("centroid", flat=True)))
    # Halfway to the deployment's own mean, so that being about the same product counts little.
    share = len(usual) / (len(usual) + 10) / 2
    middle = share * usual.mean(axis=0) + (1 - share) * reference.mean
    points = unit(means - middle)
    scores = points @ points[ids.index(incident.pk)]
    refused = {incident.pk, *_kept_apart(incident)}
    best = [ids[at] for at in np.argsort(-scores) if scores[at] >= LIKELY_DUPLICATE]
    best = [pk for pk in best if pk not in refused][:count]
    found = access.inside_incidents(viewer).in_bulk(best)
    return [found[pk] for pk in best if pk in found]


def _near_outside(incident: Incident, known: index.Index, reference: Reference) -> set[int]:
    """The incidents of the reports nearest to its centre. Its own reports may be all of those."""
    asked = sketches.of(centres([incident.centroid]), reference)
    near = index.nearest([known], asked, min(incident.report_count, MAX_SPREAD) + SHORTLIST)
    others = Report.objects.filter(pk__in=near, incident__isnull=False)
    return set(others.values_list("incident", flat=True))


def _kept_apart(incident: Incident) -> set[int]:
    """Incidents that a person split from this one, or of which they passed over most reports."""
    apart = set()
    splits = incident.deployment.corrections.filter(kind=Correction.Kind.SPLIT, undone_at=None)
    for target, origins in splits.values_list("target", "origins"):
        sides = {target, *(origin for _, origin in origins)}
        apart |= sides if incident.pk in sides else set()
    passed = incident.passed_over.values_list("report__incident", "report__incident__voice_count")
    return apart | {pk for pk, size, n in passed.annotate(Count("pk")) if pk and 2 * n > size}


def candidates(viewer: Actor, incident: Incident, count: int = 20) -> Candidates:
    """What else may belong in the incident, by what is in it and by what was passed over."""
    if not _is_ready(viewer, incident):
        return Candidates()
    pulls = Correction.objects.filter(target__in=incident.family(), undone_at=None)
    ticked_ids = [pk for pull in pulls for pk, _ in pull.origins]
    passed_ids = list(incident.passed_over.values_list("report", flat=True))
    loaded = voices.around(incident.deployment_id, voices.newest_of(incident.pk), passed_ids)
    labels = loaded.labels
    members = np.flatnonzero(labels == incident.pk).tolist()
    if not members:
        return Candidates()
    ticked = loaded.rows_of(ticked_ids)
    passed = [row for row in loaded.rows_of(passed_ids) if labels[row] != incident.pk]
    scores = fit_scores(loaded.space.meanings(loaded.corpus), members, ticked, passed)

    seen = {*members, *passed}
    best = [at for at in np.argsort(-scores).tolist() if at not in seen][:count]
    ids, inverse, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    means = np.bincount(inverse, weights=scores) / sizes
    refused = {-1, incident.pk, *_kept_apart(incident)}
    whole = [
        int(ids[at])
        for at in np.argsort(-means)
        if sizes[at] > 1 and means[at] > 0 and ids[at] not in refused
    ]
    found = access.inside_incidents(viewer).in_bulk(whole[:6])
    return Candidates(
        visible.read_ids(viewer, [loaded.members[at][0].report_id for at in best]),
        [found[pk] for pk in whole if pk in found],
    )


def call(viewer: Actor, report: Report, count: int = 5) -> Call | None:
    if not (report.deployment_id and _is_ready(viewer, report)):
        return None
    fellows = voices.newest_of(report.incident_id) if report.incident_id else []
    loaded = voices.around(report.deployment_id, [report.pk], fellows)
    rows = loaded.rows_of([report.pk])
    if not rows:
        return None
    nearest = grouping.neighbours(loaded.corpus, rows[0], loaded.space, count)
    scores = {loaded.members[at][0].report_id: score for at, score in nearest}
    closeness = grouping.closeness(loaded.corpus, loaded.labels, rows[0], loaded.space)
    return Call(
        [(item, scores[item.report.pk]) for item in visible.read_ids(viewer, list(scores))],
        closeness,
        access.inside_incidents(viewer).filter(pk=closeness.rival_label or 0).first(),
    )
