"""Compares a few reports with those around them, quickly even in a large deployment."""

from dataclasses import dataclass

import numpy as np

from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.linkage import Indices
from incidents.engine.clustering.similarity import Space
from incidents.engine.clustering.smoothing import Matrix, unit

SHORTLIST = 1000
SHORTLIST_FOR_EACH = 10
# A group is judged by this many of its members, the nearest.
NEAREST_MEMBERS = 20


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """A shortlist of a corpus's rows, in ascending order, with their points."""

    rows: Indices
    points: Matrix

    @classmethod
    def around(
        cls,
        targets: Indices,
        corpus: Corpus,
        space: Space,
        meanings: Matrix,
        including: Indices | None = None,
    ) -> "Neighbourhood":
        """Shortlist the targets, the rows nearest in meaning, and the nearest of `including`."""
        count = min(max(SHORTLIST // len(targets), SHORTLIST_FOR_EACH), len(corpus))
        chosen = [targets, np.arange(len(corpus) if len(corpus) <= SHORTLIST else 0)]
        for similarities in meanings[targets] @ meanings.T:
            chosen.append(np.argpartition(similarities, -count)[-count:].copy())
            if including is not None:
                chosen.append(including[np.argsort(similarities[including])[-NEAREST_MEMBERS:]])
        rows = np.unique(np.concatenate(chosen))
        return cls(rows, space.points(corpus.take(rows)))

    def nearest(self, row: int, count: int) -> list[tuple[int, float]]:
        """Return the rows with the highest cosine to this one."""
        at = np.searchsorted(self.rows, row)
        directions = unit(self.points)
        cosines = np.minimum(directions @ directions[at], 1)
        best = [other for other in np.argsort(-cosines, kind="stable") if other != at][:count]
        return [(int(self.rows[other]), float(cosines[other])) for other in best]

    def affinities(self, row: int, labels: Indices) -> dict[int, float]:
        """Return the row's similarity to each group here."""
        at = np.searchsorted(self.rows, row)
        similarities = self.points @ self.points[at]
        others = np.flatnonzero((labels[self.rows] >= 0) & (self.rows != row))
        groups = labels[self.rows[others]]
        order = np.lexsort((-similarities[others], groups))
        others = others[order]
        names, starts, group = np.unique(groups[order], return_index=True, return_inverse=True)
        is_near = np.arange(len(others)) - starts[group] < NEAREST_MEMBERS
        # Weighted by similarity, so that a group that a person merged from unlike parts still
        # takes in reports of each part.
        weights = is_near * similarities[others].clip(min=1e-6)
        means = np.bincount(group, weights * similarities[others]) / np.bincount(group, weights)
        return dict(zip(names.tolist(), np.minimum(means, 1).tolist(), strict=True))
