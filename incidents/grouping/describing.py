"""Giving incidents their working titles, terms, centres and suggested kinds of harm."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby
from typing import Any

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet

from core.batches import batches
from core.jobs import queue
from incidents.engine import harms
from incidents.engine.describe import describe
from incidents.grouping import encoding
from incidents.grouping.voices import load, matrix
from incidents.models import Incident
from incidents.models.catalogue import Catalogue, CatalogueEntry
from supplychain.services import lock

CONTRAST_ROWS = 3000  # of the deployment's other reports, to tell which terms stand out


def with_centres() -> QuerySet[Incident]:
    live = Incident.objects.filter(merged_into=None, report_count__gt=0)
    return live.filter(encoder=settings.ENCODER, centroid__isnull=False).order_by("pk")


def centres(blobs: Sequence[bytes | memoryview | None]) -> np.ndarray:
    return matrix(blobs, len(blobs[0] or b"") // 4 if blobs else 1)


def describe_outdated(deployment_id: int) -> None:
    outdated = Incident.objects.filter(deployment=deployment_id, described__lt=F("revision"))
    revisions = dict(outdated.values_list("pk", "revision"))
    if not revisions:
        return
    voices = load(deployment_id)
    rows_of = defaultdict(list)
    for at, row in enumerate(voices.members):
        for incident_id in {member.incident_id for member in row} & revisions.keys():
            rows_of[incident_id or 0].append(at)
    step = len(voices.members) // CONTRAST_ROWS + 1
    rows = sorted({*range(0, len(voices.members), step)}.union(*rows_of.values()))
    corpus, place = voices.corpus.take(rows), {row: at for at, row in enumerate(rows)}
    groups = {pk: [place[row] for row in own] for pk, own in rows_of.items()}
    found = describe(groups, corpus.texts, corpus.summaries, corpus.vectors)
    for batch in batches(revisions, 200):
        with transaction.atomic():
            lock(deployment_id)
            for pk in batch:
                # If a report was erased meanwhile, the revision has moved on and this is dropped.
                Incident.objects.filter(pk=pk, revision=revisions[pk]).update(
                    described=revisions[pk],
                    working_title=found[pk].title[:200] if pk in found else "",
                    terms=found[pk].terms if pk in found else [],
                    centroid=corpus.vectors[groups[pk]].mean(axis=0).tobytes()
                    if pk in found
                    else None,
                    encoder=settings.ENCODER,
                )
    for batch in batches(groups, 5000):
        suggest_domains(with_centres().filter(pk__in=batch))
    queue.enqueue("patterns", delay=timedelta(seconds=settings.SETTLE_SECONDS))


def classifier() -> harms.Classifier:
    """Taught by the incidents that people have confirmed, and by the catalogues' editors."""

    def labelled(found: QuerySet[Any], vector: str) -> tuple[np.ndarray, list[int]]:
        rows = list(found.exclude(domain=None).values_list(vector, "domain"))
        return _unit(centres([row[0] for row in rows])), [row[1] for row in rows]

    entries = CatalogueEntry.objects.filter(encoder=settings.ENCODER).order_by("pk")
    taught = labelled(entries.exclude(source=Catalogue.SAMPLE), "vector")
    return harms.fit(encoding.encoder(), *labelled(with_centres(), "centroid"), taught)


def suggest_domains(incidents: QuerySet[Incident]) -> None:
    """Suggest each one's kind of harm."""
    rows = list(incidents.order_by("deployment_id").values_list("pk", "centroid", "deployment"))
    if not rows:
        return
    suggestions = classifier().suggest(_unit(centres([row[1] for row in rows])))
    for deployment_id, own in groupby(zip(rows, suggestions, strict=True), lambda pair: pair[0][2]):
        for batch in batches(own, 200):
            with transaction.atomic():
                lock(deployment_id)
                for (pk, *_), (domain, confidence) in batch:
                    suggested = Incident.objects.filter(pk=pk)
                    suggested.update(suggested_domain=domain, suggestion_confidence=confidence)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
