"""Finding a report's nearest among many, from sketches that each process keeps in memory.

The index only shortlists. Whoever asks reads those reports afresh, so one that has since been
erased, moved or quarantined drops out.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from threading import Lock

import numpy as np
from django.db.models import OuterRef, QuerySet, Subquery
from numpy.typing import NDArray

from core.db.batches import batches
from incidents.engine.clustering import sketches
from incidents.engine.clustering.sketches import Sketches
from incidents.models import Embedding
from supplychain.models import Deployment

Ids = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Index:
    """One deployment's embeddings, in the order in which they were stored."""

    serials: Ids
    reports: Ids
    sketches: Sketches

    def __len__(self) -> int:
        return len(self.serials)

    @property
    def newest(self) -> int:
        return int(self.serials[-1]) if len(self) else 0

    def until(self, serial: int) -> "Index":
        end = np.searchsorted(self.serials, serial, side="right")
        return Index(self.serials[:end], self.reports[:end], self.sketches[:, :end])

    def sketches_of(self, report_ids: Iterable[int]) -> Sketches:
        return self.sketches[:, np.isin(self.reports, list(report_ids))]

    def nearest(self, asked: Sketches, each: int) -> set[int]:
        """The ids of the reports that are nearest to any of those asked for."""
        rows = (sketches.least(sketches.distances(self.sketches, one), each) for one in asked.T)
        return {pk for found in rows for pk in self.reports[found].tolist()}

    def sample(self, count: int) -> tuple[int, ...]:
        """Evenly spaced reports. They stay the same until the deployment has grown by a tenth."""
        size = min(int(1.1 ** int(np.log(len(self)) / np.log(1.1))), len(self))
        return tuple(self.reports[np.unique(np.arange(count) * size // count)].tolist())


_EMPTY = Index(np.empty(0, np.int64), np.empty(0, np.int64), sketches.from_bytes(b""))
_known: dict[str, Index] = {}  # by the deployment's salt, which no other database shares
_reading = Lock()


def of(deployment_id: int) -> Index:
    return next(iter(of_each(Deployment.objects.filter(pk=deployment_id))), _EMPTY)


def of_each(deployments: QuerySet[Deployment]) -> list[Index]:
    """Return each deployment's index, brought up to date.

    A deployment's embeddings are stored under its lock, so serials only rise.
    """
    own = Embedding.objects.filter(deployment=OuterRef("pk")).order_by("-pk")
    rows = deployments.annotate(newest=Subquery(own.values("pk")[:1])).order_by()
    found = []
    for pk, salt, newest in rows.values_list("pk", "salt", "newest"):
        if newest:
            with _reading:
                if _known.get(salt, _EMPTY).newest < newest:
                    _known[salt] = _extended(_known.get(salt, _EMPTY), pk)
            found.append(_known[salt])
    return found


def nearest(indexes: list[Index], asked: Sketches, count: int) -> list[int]:
    """The ids of the reports, of any of these deployments, that are nearest to one sketch."""
    indexes = indexes or [_EMPTY]
    far = np.concatenate([sketches.distances(index.sketches, asked[:, 0]) for index in indexes])
    return np.concatenate([index.reports for index in indexes])[sketches.least(far, count)].tolist()


def _extended(index: Index, deployment_id: int) -> Index:
    newer = Embedding.objects.filter(deployment=deployment_id, pk__gt=index.newest).order_by("pk")
    parts = [index]
    for batch in batches(newer.values_list("pk", "report", "sketch").iterator(20_000), 20_000):
        serials, reports, blobs = zip(*batch, strict=True)
        joined = sketches.from_bytes(b"".join(blobs))
        parts.append(Index(np.array(serials), np.array(reports), joined))
    return Index(
        np.concatenate([part.serials for part in parts]),
        np.concatenate([part.reports for part in parts]),
        np.hstack([part.sketches for part in parts]),
    )
