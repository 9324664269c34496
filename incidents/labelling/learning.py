"""Giving a report the kind and themes of the nearest example that its own product's team gave.

Nothing is fitted: the examples are read afresh each time, so one that is erased,
corrected or retired stops teaching.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from numpy.typing import NDArray

from core.actors import SYSTEM
from core.db.batches import batches
from core.jobs import queue
from core.models import Entry
from incidents.assessment import downgrades, judging, vocabulary
from incidents.assessment.vocabulary import About
from incidents.choices import Judge, Kind
from incidents.engine.encoding.encoder import Encoder
from incidents.grouping import encoding, voices
from incidents.models import Label, OwnTheme, Report, SafetyEntry
from incidents.reports import backlog
from incidents.themes import OTHER
from supplychain.locking import lock

MIN_COSINE = 0.7  # of centred vectors; high, since a wrong theme costs more than a missed one
MAX_LABELS = 2000  # the newest, those of single reports first
AT_ONCE = 1000


@dataclass(frozen=True)
class Example:
    about: About
    source: Label | OwnTheme


@dataclass(frozen=True)
class Examples:
    said: list[Example]
    vectors: NDArray[np.float32]

    def nearest(self, blobs: list[bytes]) -> list[Example | None]:
        if not self.said:
            return [None] * len(blobs)
        cosines = _centred(voices.matrix(blobs, self.vectors.shape[1])) @ self.vectors.T
        return [self.said[row.argmax()] if row.max() >= MIN_COSINE else None for row in cosines]


def _centred(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Without what all complaints share, which would make any two look alike."""
    centred = vectors - encoding.reference().mean
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


@lru_cache(maxsize=512)
def _encoded(encoder: Encoder, sentences: str) -> NDArray[np.float32]:
    """Each block of arrivals needs them, and only the built-in encoder remembers recent texts."""
    return encoder.encode(sentences.splitlines())


def _embedded(deployment_id: int) -> QuerySet[Report]:
    living = Report.objects.filter(deployment=deployment_id, erased_at=None)
    embedded = living.filter(embedding__encoder=settings.ENCODER, assessment__isnull=False)
    return embedded.exclude(status=Report.Status.QUARANTINED)


def examples_of(deployment_id: int) -> Examples:
    known = {OTHER, *vocabulary.in_use(deployment_id)}
    labels = Label.objects.filter(
        deployment=deployment_id, report__embedding__encoder=settings.ENCODER
    ).exclude(report__status=Report.Status.QUARANTINED)
    rows = (
        labels.alias(is_whole=Q(incident__isnull=False))
        .order_by("is_whole", "-pk")
        .values_list("pk", "kind", "themes", "report__embedding__vector")
    )
    found = [
        (
            Example(About(kind, tuple(name for name in themes if name in known)), Label(pk=pk)),
            vector,
        )
        for pk, kind, themes, vector in rows[:MAX_LABELS]
        if known.issuperset(themes[:1])
    ]
    own = OwnTheme.objects.filter(deployment=deployment_id, is_retired=False).order_by("pk")
    for theme in own.exclude(examples=""):
        example = Example(About(theme.kind, (theme.theme_id,)), theme)
        found += [(example, row.tobytes()) for row in _encoded(encoding.encoder(), theme.examples)]
    if not found:
        return Examples([], np.empty((0, 0), dtype=np.float32))
    vectors = voices.matrix((vector for _, vector in found), len(encoding.reference().mean))
    said, vectors = [example for example, _ in found], _centred(vectors)
    # A deployer's own theme is known by nothing but its examples, so their mean is one too.
    last = {example.about: example for example in said}
    own_said = [last[a] for a in last if a.themes and OwnTheme.pk_of(a.themes[0])]
    means = [vectors[[e.about == one.about for e in said]].mean(axis=0) for one in own_said]
    means = [mean / np.linalg.norm(mean) for mean in means]
    return Examples(said + own_said, np.vstack([vectors, *means]))


@contextmanager
def applied_to_block(block: int) -> Iterator[None]:
    """Judge a block's reports once they are embedded. An example's new vector bears on all."""
    owed = backlog.in_block(backlog.unembedded(), block).filter(label__isnull=False)
    taught = set(owed.values_list("deployment", flat=True))
    try:
        yield
    finally:
        for deployment_id in taught:
            queue.enqueue("learn", deployment_id)
        reports = backlog.in_block(Report.objects.filter(deployment__isnull=False), block)
        for deployment_id in set(reports.values_list("deployment", flat=True)):
            learn(deployment_id, block)


def learn(deployment_id: int, block: int | None = None) -> None:
    """Judge a product's reports by its examples, but for those that people have judged."""
    examples = examples_of(deployment_id)
    reports = _embedded(deployment_id).exclude(assessment__judge=Judge.PERSON)
    if block is not None:
        reports = backlog.in_block(reports, block)
    if not examples.said:
        reports = reports.filter(assessment__judge=Judge.EXAMPLES)
    for ids in batches(list(reports.values_list("pk", flat=True)), AT_ONCE):
        rows = reports.filter(pk__in=ids).values_list(
            "pk", "embedding__vector", "assessment__judge", "assessment__kind", "assessment__themes"
        )
        nearest = examples.nearest([row[1] for row in rows])
        news = {
            pk: found
            for (pk, _, judge, kind, themes), found in zip(rows, nearest, strict=True)
            if (found.about != About(kind, tuple(themes)) if found else judge == Judge.EXAMPLES)
        }
        if news:
            _store(deployment_id, news)


def _is_deployers(source: Label | OwnTheme) -> bool:
    """Whether the log says that the deployer gave this example, and not the operator."""
    entries = Entry.objects.filter(model=source._meta.label_lower, record_id=source.pk)
    said = entries.filter(event__data__has_key="by_deployer").order_by("-event_id")
    return all(data["by_deployer"] for data in said.values_list("event__data", flat=True)[:1])


@transaction.atomic
def _store(deployment_id: int, news: dict[int, Example | None]) -> None:
    lock(deployment_id)
    ruled = downgrades.ruled_out(Kind.SERVICE).filter(pk__in=news).values_list("pk", flat=True)
    listed = set(SafetyEntry.objects.filter(report__in=news).values_list("report", flat=True))
    theirs = {e for e in set(news.values()) if e and _is_deployers(e.source)}
    learnt: dict[bool, dict[Report, About]] = {True: {}, False: {}}
    forgotten = {}
    for report in judging.assessed(deployment_id, sorted(news.keys() - set(ruled))):
        was, now = report.assessment, news[report.pk]
        if was.judge == Judge.PERSON:
            continue
        # A likeness is too little reason to make less of what may be a danger.
        if now and not (report.pk in listed and judging.is_lower(now.about.kind, was.kind)):
            learnt[now in theirs][report] = now.about
        elif was.judge == Judge.EXAMPLES:
            forgotten[report] = judging.as_encoder_read(was)
    for is_theirs, said in learnt.items():
        judging.store(SYSTEM, said, Judge.EXAMPLES, is_learnt=is_theirs)
    judging.store(SYSTEM, forgotten, Judge.ENCODER)
