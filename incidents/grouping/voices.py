"""A deployment's reports as the engine sees them: one row for each text, however often copied."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from incidents.engine.corpus import Corpus
from incidents.models import Report


class Member(NamedTuple):
    report_id: int
    incident_id: int | None
    status: str
    is_held: bool  # a person has touched its incident
    me_too_id: int | None
    says_nothing: bool


@dataclass(frozen=True)
class Voices:
    corpus: Corpus
    members: list[list[Member]]  # for each row; the first speaks for it
    silent: list[Member]  # say nothing, and no person has placed them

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


def load(deployment_id: int) -> Voices:
    """Only vectors of the present encoder are read, so two encoders' are never compared."""
    reports = Report.objects.filter(deployment=deployment_id, embedding__encoder=settings.ENCODER)
    rows = (
        reports.exclude(status=Report.Status.QUARANTINED)
        .order_by("pk")
        .values_list(
            *("pk", "incident", "status", "incident__touched", "me_too", "embedding__says_nothing"),
            *("voice", "masked_text", "masked_summary"),
            *("embedding__vector", "embedding__summary_vector"),
        )
    )
    copies = defaultdict(list)
    content: dict[str, tuple[str, str, bytes, bytes | None]] = {}
    for *facts, voice, text, summary, vector, summary_vector in rows.iterator(2000):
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
