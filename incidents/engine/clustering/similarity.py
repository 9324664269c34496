"""Measures how alike the reports of one deployment are."""

from dataclasses import dataclass
from math import log10

import numpy as np
from numpy.typing import NDArray

from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.ngrams import NgramWeights
from incidents.engine.clustering.reference import Reference
from incidents.engine.clustering.smoothing import Matrix, nearest, smooth, unit

SUMMARY_SHARE_OF_MEANING = 0.45
SUMMARY_SHARE_OF_NGRAMS = 0.6

# The background counts as this many reports in the centre. Centring on a deployment's own mean
# alone would erase the one problem that a small or one-sided deployment is about.
PRIOR_REPORTS = 200
# The most reports read to fit a space.
SAMPLE = 4000

# How many nearest reports, itself included, tell how crowded a report's surroundings are.
CROWD = 6

# Pairs of settings: for terse statements, and for rambling accounts. Others fall between.
CHARACTERS = (80, 150)
OWN_MEAN_SHARE = (1.0, 0.75)
NGRAM_SHARE = (0.38, 0.33)
NEIGHBOURS = (16, 20)
HIGHEST_FLOOR = (0.25, 0.45)
CEILING = (1.0, 0.78)
CROWD_POWER = (0.0, 1.0)
CUT = (0.41, 0.17)

CUT_RISE_PER_TENFOLD = 0.045
# Summaries make all reports more alike, those of different problems too.
CUT_RISE_WITH_SUMMARIES = 0.04

# Both kinds of cut assume neighbours to smooth over, which a handful of reports lack.
CUT_OF_A_HANDFUL = 0.32
HANDFUL = 5


@dataclass(frozen=True, eq=False)
class Space:
    """One deployment's measure of similarity, and the cut at which reports belong together."""

    reference: Reference
    text_centre: NDArray[np.float32]
    summary_centre: NDArray[np.float32]
    text_ngrams: NgramWeights
    summary_ngrams: NgramWeights
    rambling: float
    cut: float

    @classmethod
    def fit(cls, corpus: Corpus, reference: Reference) -> "Space":
        """Adapt to a corpus of one report or more."""
        sample = corpus.take(sample_of(np.arange(len(corpus))))
        summarised = sample.take(np.flatnonzero(sample.summarised))
        rambling = _rambling(sample)
        cut = _between(CUT, rambling) + CUT_RISE_WITH_SUMMARIES * len(summarised) / len(sample)
        # The more reports there are, the more distinct problems lie close together.
        cut += CUT_RISE_PER_TENFOLD * log10(len(sample))
        cut += (CUT_OF_A_HANDFUL - cut) * HANDFUL / (HANDFUL + len(sample))

        def centre(vectors: Matrix) -> NDArray[np.float32]:
            offset = (vectors - reference.mean).sum(axis=0) / (len(vectors) + PRIOR_REPORTS)
            return reference.mean + _between(OWN_MEAN_SHARE, rambling) * offset

        return cls(
            reference,
            centre(sample.vectors),
            centre(summarised.summary_vectors),
            NgramWeights.fit(sample.texts),
            NgramWeights.fit(summarised.summaries),
            rambling,
            cut,
        )

    def meanings(self, corpus: Corpus) -> Matrix:
        """Return unit rows from the encoder's vectors alone: cheap enough for any corpus."""
        rows = unit(corpus.vectors - self.text_centre)
        has = corpus.summarised
        summaries = unit(corpus.summary_vectors[has] - self.summary_centre)
        rows[has] = _mix(rows[has], summaries, SUMMARY_SHARE_OF_MEANING)
        return rows

    def points(self, corpus: Corpus) -> Matrix:
        """Return rows whose dot products are the similarities. Meant for a few thousand rows."""
        points = smooth(
            self._blend(corpus),
            neighbours=round(_between(NEIGHBOURS, self.rambling)),
            highest_floor=_between(HIGHEST_FLOOR, self.rambling),
            ceiling=_between(CEILING, self.rambling),
        )
        # A report with little near it is more likely a problem of its own, so it is scaled down.
        # Scaling crowded ones up scores higher, but only by lumping all complaints about money.
        crowding = nearest(points, CROWD)[1].mean(axis=1).clip(min=1e-6)
        power = _between(CROWD_POWER, self.rambling)
        points *= np.minimum(crowding / crowding.mean(), 1)[:, None] ** power
        return points

    def _blend(self, corpus: Corpus) -> Matrix:
        """Return unit rows of meaning and n-grams, side by side."""
        ngrams = unit(self.text_ngrams.rows(corpus.texts))
        has = np.flatnonzero(corpus.summarised).tolist()
        summaries = unit(self.summary_ngrams.rows([corpus.summaries[row] for row in has]))
        ngrams[has] = _mix(ngrams[has], summaries, SUMMARY_SHARE_OF_NGRAMS)
        share = _between(NGRAM_SHARE, self.rambling)
        ngrams *= share**0.5
        return unit(np.hstack([self.meanings(corpus) * (1 - share) ** 0.5, ngrams]))


def sample_of(rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return evenly spaced rows, enough to fit a space."""
    count = min(len(rows), SAMPLE)
    return rows[np.arange(count) * len(rows) // count]


def _between(settings: tuple[float, float], rambling: float) -> float:
    terse, loose = settings
    return terse + rambling * (loose - terse)


def _mix(first: Matrix, second: Matrix, share: float) -> Matrix:
    return unit((1 - share) * first + share * second)


def _rambling(corpus: Corpus) -> float:
    """Return 0 for terse statements, up to 1 for accounts that are long or full of venting."""
    length = np.median([len(text) for text in corpus.texts])
    return float(np.interp(length, CHARACTERS, (0, 1)))
