"""Giving incidents their working titles, terms and centres."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from itertools import chain
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, Value, When

from core.db.batches import batches
from core.jobs import queue
from incidents.engine.clustering.corpus import Corpus
from incidents.engine.text import terms, titles
from incidents.grouping import encoding, index, voices
from incidents.models import Incident, Report, ReportAssessment
from incidents.transcripts import without_speakers
from supplychain.locking import lock

CONTRAST_ROWS = 3000  # of the deployment's other reports, to tell which terms stand out
INCIDENTS_AT_ONCE = 250


class Description(NamedTuple):
    title: str
    terms: list[str]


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
    found = _descriptions(groups, corpus, [read.members[row][0].report_id for row in rows])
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


def _descriptions(
    groups: dict[int, list[int]], corpus: Corpus, report_ids: list[int]
) -> dict[int, Description]:
    texts = [
        f"{summary}.{without_speakers(text)}"
        for text, summary in zip(corpus.texts, corpus.summaries, strict=True)
    ]
    words, found = terms.distinguishing(groups, texts), {}
    for batch in batches(groups):
        themes = dict(Incident.objects.filter(pk__in=batch).values_list("pk", "theme"))
        centre = {pk: corpus.vectors[groups[pk]].mean(axis=0) for pk in batch}
        typical = {pk: _most_typical(groups[pk], corpus, centre[pk]) for pk in batch}
        stated = _problems({report_ids[row]: corpus.texts[row] for row in chain(*typical.values())})
        for pk, rows in typical.items():
            # Summaries name their problem already, but a few must not speak for all the reports.
            summaries = [titles.Source(s) for row in rows if (s := corpus.summaries[row])]
            if 2 * len(summaries) >= len(rows):
                sources, theme = summaries, ""
            else:
                sources, theme = [stated[report_ids[row]] for row in rows], themes[pk]
            title = titles.title(sources, theme, words[pk], centre[pk], encoding.encoder())
            found[pk] = Description(title, words[pk])
    return found


def _most_typical(rows: list[int], corpus: Corpus, centre: np.ndarray) -> list[int]:
    order = np.argsort(-corpus.vectors[rows] @ centre, kind="stable")
    return [rows[at] for at in order[: titles.MAX_SOURCES]]


def _problems(texts: dict[int, str]) -> dict[int, titles.Source]:
    """Find the masked sentence in which each report states its problem. Both are by report id."""
    found = {pk: titles.Source(text[: titles.LENGTH * 3]) for pk, text in texts.items()}
    for batch in batches(texts):
        assessed = ReportAssessment.objects.filter(pk__in=batch).values_list("pk", "problem_at")
        places = {pk: place for pk, place in assessed if place}
        talks = Report.objects.in_bulk([pk for pk, (key, *_) in places.items() if "." in key])
        for pk, (key, start, end) in places.items():
            if key == "text":
                found[pk] = titles.Source(texts[pk][start:end], text=texts[pk])
            elif pk in talks:
                # A slice, since it may have been erased meanwhile.
                for turn in talks[pk].masked.transcript[int(key.partition(".")[2]) :][:1]:
                    found[pk] = titles.Source(turn["text"][start:end], is_quote=True)
    return found
