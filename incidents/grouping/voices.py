"""A deployment's reports as the engine sees them: one row for each text, however often copied."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from django.conf import settings
from django.db.models import Case, Exists, Min, OuterRef, Q, When
from numpy.typing import NDArray

from core.db.batches import batches
from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.similarity import SAMPLE, Space
from incidents.grouping import encoding, index
from incidents.models import Embedding, Report, ReportAssessment, SafetyEntry
from incidents.models.masked import newest, text_or_conversation

READ_WHOLE = 4000  # a deployment of more reports is read through its index
NEAREST = 2000
NEAREST_FOR_EACH = 20
STAND_FOR_AN_INCIDENT = 200  # its newest reports, in a large deployment
IS_HELD = Q(incident__touched=True) | Q(assessment__match=ReportAssessment.Match.PLACED)

# A danger needs an incident, for its severity and legal clocks, however little the report says.
_DANGER = SafetyEntry.objects.filter(
    report=OuterRef("pk"), ended_at=None, verdict=SafetyEntry.Verdict.DANGER
)


class Member(NamedTuple):
    report_id: int
    incident_id: int | None
    status: str
    is_held: bool  # by a person's work on its incident, or by a language model's placing
    me_too_id: int | None
    says_nothing: bool


@dataclass(frozen=True)
class Voices:
    corpus: Corpus
    members: list[list[Member]]  # for each row; the first speaks for it
    silent: list[Member]  # say nothing, and no person has placed them
    fitted: Space | None = None  # where these are only part of the deployment

    @cached_property
    def space(self) -> Space:
        return self.fitted or Space.fit(self.corpus, encoding.reference())

    @property
    def labels(self) -> NDArray[np.int64]:
        """Each row's incident id, or -1."""
        return np.array([row[0].incident_id or -1 for row in self.members], dtype=np.int64)

    @property
    def held(self) -> NDArray[np.int64]:
        return np.where([row[0].is_held for row in self.members], self.labels, -1)

    def rows_of(self, report_ids: Iterable[int]) -> list[int]:
        ids = set(report_ids)
        return [at for at, row in enumerate(self.members) if any(m.report_id in ids for m in row)]


def matrix(blobs: Iterable[bytes | memoryview | None], width: int) -> NDArray[np.float32]:
    """Stored vectors as rows, with zeros for those that are missing."""
    joined = bytearray().join(blob or bytes(4 * width) for blob in blobs)
    return np.frombuffer(joined, dtype=np.float32).reshape(-1, width)


def is_large(deployment_id: int, limit: int | None = None) -> bool:
    return Embedding.objects.filter(deployment=deployment_id)[limit or READ_WHOLE :].exists()


def around(deployment_id: int, report_ids: Collection[int], more: Iterable[int] = ()) -> Voices:
    """Load enough reports to place these ones: all of a small deployment, or else the nearest."""
    if not is_large(deployment_id):
        return load(deployment_id)
    known = index.of(deployment_id)
    each = max(NEAREST // max(len(report_ids), 1), NEAREST_FOR_EACH)
    near = known.nearest(known.sketches_of(report_ids), each)
    return load_part(deployment_id, {*report_ids, *more, *near, *placed_copies(report_ids)})


def load_part(deployment_id: int, report_ids: Iterable[int]) -> Voices:
    """Some reports of a large deployment, with the space of all of them."""
    sample = index.of(deployment_id).sample(SAMPLE)
    space = _space(deployment_id, sample, settings.ENCODER)
    return replace(load(deployment_id, report_ids), fitted=space)


@lru_cache(32)
def _space(deployment_id: int, sample: tuple[int, ...], encoder: str) -> Space | None:
    corpus = load(deployment_id, sample).corpus
    return Space.fit(corpus, encoding.reference()) if len(corpus) else None


def placed_copies(report_ids: Iterable[int]) -> Iterator[int]:
    """For each of their texts, the first copy that has an incident. Others may crowd it out."""
    for batch in batches(report_ids):
        own = list(Report.objects.filter(pk__in=batch).values_list("deployment", "voice"))
        if own:
            copies = Report.objects.filter(deployment=own[0][0], voice__in={row[1] for row in own})
            firsts = copies.exclude(incident=None).values("voice").annotate(first=Min("pk"))
            yield from firsts.values_list("first", flat=True)


def newest_of(incident_id: int, count: int = STAND_FOR_AN_INCIDENT) -> list[int]:
    own = Report.objects.filter(incident=incident_id).order_by("-pk")
    return list(own.values_list("pk", flat=True)[:count])


def _rows(deployment_id: int, report_ids: Iterable[int] | None) -> Iterator[tuple[Any, ...]]:
    found = Report.objects.filter(deployment=deployment_id, embedding__encoder=settings.ENCODER)
    rows = (
        found.exclude(status=Report.Status.QUARANTINED)
        .order_by("pk")
        .values_list(
            "pk",
            "incident",
            "status",
            Case(When(IS_HELD, True), default=False),
            "me_too",
            Case(When(Exists(_DANGER), False), default="embedding__says_nothing"),
            "voice",
            text_or_conversation(),
            newest("summary"),
            "embedding__vector",
            "embedding__summary_vector",
        )
    )
    if report_ids is None:
        yield from rows.iterator(2000)
    else:
        for batch in batches(sorted(report_ids)):
            yield from rows.filter(pk__in=batch)


def load(deployment_id: int, report_ids: Iterable[int] | None = None) -> Voices:
    """Load a deployment's reports and vectors for the engine.

    Only vectors of the present encoder are read, so two encoders' are never compared.
    """
    copies = defaultdict(list)
    content: dict[str, tuple[str, str, bytes, bytes | None]] = {}
    for *facts, voice, text, summary, vector, summary_vector in _rows(deployment_id, report_ids):
        copies[voice].append(Member(*facts))
        if voice not in content or (summary_vector and not content[voice][3]):
            content[voice] = (text, summary if summary_vector else "", vector, summary_vector)
    spoken, silent = {}, []
    for voice, members in copies.items():
        if all(member.says_nothing and not member.is_held for member in members):
            silent += members
        else:
            spoken[voice] = sorted(members, key=lambda m: (not m.is_held, not m.incident_id))
    kept = [content[voice] for voice in spoken]
    width = len(kept[0][2]) // 4 if kept else 1
    corpus = Corpus(
        [row[0] for row in kept],
        matrix((row[2] for row in kept), width),
        [row[1] for row in kept],
        matrix((row[3] for row in kept), width),
    )
    return Voices(corpus, list(spoken.values()), silent)
