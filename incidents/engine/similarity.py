"""Measures how alike the reports of one deployment are."""

from dataclasses import dataclass
from math import ceil, log10

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from incidents.engine import mishaps
from incidents.engine.corpus import Corpus
from incidents.engine.reference import Reference
from incidents.engine.spelling import Spelling

Matrix = NDArray[np.float32]

SPELLING_SHARE = 0.4
SUMMARY_SHARE_OF_MEANING = 0.45
SUMMARY_SHARE_OF_SPELLING = 0.6

# A deployment's own mean outweighs the background's only once it has this many reports.
PRIOR_REPORTS = 300
SAMPLE = 4000

NEIGHBOURS = 12
NEIGHBOUR_FLOOR = 0.15
CROWD = 6
CROWD_LIMITS = (0.5, 1.25)

# Pairs of settings: for terse statements, and for rambling accounts. Others fall between.
VENTING = (0.0, 0.12)
CHARACTERS = (90, 180)
OWN_MEAN_SHARE = (1.0, 0.6)
CROWD_POWER = (0.0, 2.0)
CUT = (0.38, 0.38)
CUT_RISE_PER_TENFOLD = (0.045, 0.01)

CUT_RISE_WITH_SUMMARIES = 0.03
# The tone of fewer reports than this says little.
FEW = 30


@dataclass(frozen=True, eq=False)
class Space:
    """One deployment's measure of similarity, and the cut at which reports belong together."""

    reference: Reference
    text_centre: NDArray[np.float32]
    summary_centre: NDArray[np.float32]
    text_spelling: Spelling
    summary_spelling: Spelling
    crowd_power: float
    cut: float

    @classmethod
    def fit(cls, corpus: Corpus, reference: Reference) -> "Space":
        """Adapt to a corpus of one report or more."""
        sample = corpus.take(range(0, len(corpus), ceil(len(corpus) / SAMPLE)))
        summarised = sample.take(np.flatnonzero(sample.summarised))
        rambling = _rambling(sample, reference)
        own_share, crowd_power, cut, rise = (
            terse + rambling * (loose - terse)
            for terse, loose in (OWN_MEAN_SHARE, CROWD_POWER, CUT, CUT_RISE_PER_TENFOLD)
        )
        cut += CUT_RISE_WITH_SUMMARIES * len(summarised) / len(sample)
        # The more reports there are, the more distinct problems lie close together.
        cut += rise * log10(min(len(corpus), SAMPLE))

        def centre(vectors: Matrix) -> NDArray[np.float32]:
            offset = (vectors - reference.mean).sum(axis=0) / (len(vectors) + PRIOR_REPORTS)
            return reference.mean + own_share * offset

        return cls(
            reference,
            centre(sample.vectors),
            centre(summarised.summary_vectors),
            Spelling.fit(sample.texts),
            Spelling.fit(summarised.summaries),
            crowd_power,
            cut,
        )

    def meanings(self, corpus: Corpus) -> Matrix:
        """Return unit rows from the encoder's vectors alone: cheap enough for any corpus."""
        projection = self.reference.projection
        rows = unit((corpus.vectors - self.text_centre) @ projection)
        has = corpus.summarised
        summaries = unit((corpus.summary_vectors[has] - self.summary_centre) @ projection)
        rows[has] = _mix(rows[has], summaries, SUMMARY_SHARE_OF_MEANING)
        return rows

    def points(self, corpus: Corpus) -> Matrix:
        """Return rows whose dot products are the similarities. Memory is quadratic in reports."""
        points = _smooth(self._blend(corpus), self.mishaps(corpus))
        # A common problem is told in many ways, and its crowded variants belong together, while
        # a report with nothing near it is more likely a problem of its own. A factor, not a
        # bonus, so that two crowds with nothing in common stay apart.
        crowding = _nearest(points @ points.T, CROWD)[1].mean(axis=1).clip(min=1e-6)
        points *= np.clip((crowding / crowding.mean()) ** self.crowd_power, *CROWD_LIMITS)[:, None]
        return points

    def mishaps(self, corpus: Corpus) -> NDArray[np.int64]:
        """Return the mishap that each text plainly states, or else that its summary does."""
        found = mishaps.classify(corpus.vectors, self.reference.mishap_weights)
        in_summary = mishaps.classify(corpus.summary_vectors, self.reference.mishap_weights)
        return np.where((found == mishaps.NONE) & corpus.summarised, in_summary, found)

    def _blend(self, corpus: Corpus) -> Matrix:
        """Return unit rows of meaning and spelling, side by side."""
        spellings = unit(self.text_spelling.rows(corpus.texts))
        has = np.flatnonzero(corpus.summarised)
        summaries = unit(self.summary_spelling.rows([corpus.summaries[row] for row in has]))
        spellings[has] = _mix(spellings[has], summaries, SUMMARY_SHARE_OF_SPELLING)
        spellings *= SPELLING_SHARE**0.5
        return unit(np.hstack([self.meanings(corpus) * (1 - SPELLING_SHARE) ** 0.5, spellings]))


def unit(rows: Matrix) -> Matrix:
    """Scale rows to length 1. Rows of zeros stay zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows / np.maximum(lengths, 1e-12)[:, None]


def _smooth(rows: Matrix, stated: NDArray[np.int64]) -> Matrix:
    """Move each report towards its nearest, which averages out what is peculiar to it."""
    matrix = rows @ rows.T
    matrix[mishaps.conflicts(stated, stated)] = 0
    nearest, similarities = _nearest(matrix, NEIGHBOURS)
    weights = np.maximum(similarities - NEIGHBOUR_FLOOR, 0) ** 2
    starts = np.arange(len(rows) + 1) * nearest.shape[1]
    return unit(sparse.csr_matrix((weights.ravel(), nearest.ravel(), starts), matrix.shape) @ rows)


def _mix(first: Matrix, second: Matrix, share: float) -> Matrix:
    return unit((1 - share) * first + share * second)


def _nearest(matrix: Matrix, count: int) -> tuple[NDArray[np.int64], Matrix]:
    """Return the columns and values of each row's largest entries, in no order."""
    count = min(count, len(matrix))
    columns = np.array([np.argpartition(row, -count)[-count:].copy() for row in matrix])
    return columns, np.take_along_axis(matrix, columns, axis=1)


def _rambling(corpus: Corpus, reference: Reference) -> float:
    """Return 0 for terse statements, up to 1 for accounts that are long or full of venting."""
    venting = (corpus.vectors.mean(axis=0) - reference.mean) @ reference.venting
    venting *= len(corpus) / (len(corpus) + FEW)
    length = np.median([len(text) for text in corpus.texts])
    return float(max(np.interp(venting, VENTING, (0, 1)), np.interp(length, CHARACTERS, (0, 1))))
