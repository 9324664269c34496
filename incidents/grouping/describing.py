"""Giving incidents their working titles, terms and centres."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from itertools import chain

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, Value, When

from core.db.batches import batches
from core.jobs import queue
from incidents.engine.text.describe import describe
from incidents.grouping import index, voices
from incidents.models import Incident, Report
from supplychain.locking import lock

CONTRAST_ROWS = 3000  # of the deployment's other reports, to tell which terms stand out
INCIDENTS_AT_ONCE = 250


def with_centres() -> QuerySet[Incident]:
    live = Incident.objects.filter(merged_into=None, report_count__gt=0)
    return live.filter(encoder=settings.ENCODER, centroid__isnull=False).order_by("pk")


def centres(blobs: Sequence[bytes | memoryview | None]) -> np.ndarray:
    return voices.matrix(blobs, len(blobs[0] or b"") // 4 if blobs else 1)


def describe_outdated(deployment_id: int) -> None:
    outdated = Incident.objects.filter(deployment=deployment_id, described__lt=F("revision"))
    revisions = dict(outdated.values_list("pk", "revision"))
    if not revisions:
        return
    if not voices.is_large(deployment_id):
        _describe(deployment_id, voices.load(deployment_id), revisions)
    else:
        contrast = index.of(deployment_id).sample(CONTRAST_ROWS)
        for batch in batches(revisions.items(), INCIDENTS_AT_ONCE):
            own = _standing_for([pk for pk, _ in batch])
            _describe(deployment_id, voices.load(deployment_id, {*contrast, *own}), dict(batch))
    queue.enqueue("patterns", delay=timedelta(seconds=settings.SETTLE_SECONDS))


def _standing_for(incident_ids: list[int]) -> list[int]:
    incidents = Incident.objects.filter(pk__in=incident_ids)
    is_large = Q(report_count__gt=voices.STAND_FOR_AN_INCIDENT)
    large = set(incidents.filter(is_large).values_list("pk", flat=True))
    others = Report.objects.filter(incident__in=set(incident_ids) - large)
    return [*others.values_list("pk", flat=True), *chain(*map(voices.newest_of, large))]


def _describe(deployment_id: int, read: voices.Voices, revisions: dict[int, int]) -> None:
    rows_of = defaultdict(list)
    for at, row in enumerate(read.members):
        for incident_id in {member.incident_id for member in row} & revisions.keys():
            rows_of[incident_id or 0].append(at)
    step = len(read.members) // CONTRAST_ROWS + 1
    rows = sorted({*range(0, len(read.members), step)}.union(*rows_of.values()))
    corpus, place = read.corpus.take(rows), {row: at for at, row in enumerate(rows)}
    groups = {pk: [place[row] for row in own] for pk, own in rows_of.items()}
    found = describe(groups, corpus.texts, corpus.summaries, corpus.vectors)
    for batch in batches(revisions, 200):
        with transaction.atomic():
            lock(deployment_id)
            for pk in batch:
                # If a report was erased meanwhile, the revision has moved on and this is dropped.
                Incident.objects.filter(pk=pk, revision=revisions[pk]).update(
                    described=revisions[pk],
                    working_title=Case(
                        When(is_titled_by_model=True, then=F("working_title")),
                        default=Value(found[pk].title[:200] if pk in found else ""),
                    ),
                    terms=found[pk].terms if pk in found else [],
                    centroid=corpus.vectors[groups[pk]].mean(axis=0).tobytes()
                    if pk in found
                    else None,
                    encoder=settings.ENCODER,
                )
