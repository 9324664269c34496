"""Measures how alike the reports of one deployment are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.ngrams import NgramWeights
from incidents.engine.clustering.reference import Reference
from incidents.engine.clustering.smoothing import Matrix, smooth, unit

SUMMARY_SHARE_OF_MEANING = 0.45
SUMMARY_SHARE_OF_NGRAMS = 0.6

# Complaints in general count as this many reports in the centre. Centring on a deployment's own
# mean alone would erase the one problem that a small or one-sided deployment is about.
PRIOR_REPORTS = 200
# The most reports read to fit a space.
SAMPLE = 4000

# Pairs of settings: for terse or few reports, and for many long ones, which smoothing steadies.
CHARACTERS = (70, 120)  # their median length
MANY = 400
OWN_MEAN_SHARE = (0.8, 0.5)
NGRAM_SHARE = (0.3, 0.15)
HIGHEST_FLOOR = (0.4, 0.3)

CUT = 0.45
# Summaries make all reports more alike, those of different problems too.
CUT_RISE_WITH_SUMMARIES = 0.04


@dataclass(frozen=True, eq=False)
class Space:
    """One deployment's measure of similarity, and the cut at which reports belong together."""

    reference: Reference
    text_centre: NDArray[np.float32]
    summary_centre: NDArray[np.float32]
    text_ngrams: NgramWeights
    summary_ngrams: NgramWeights
    looseness: float  # from 0 to 1: where it lies between each pair of settings
    cut: float

    @classmethod
    def fit(cls, corpus: Corpus, reference: Reference) -> "Space":
        """Adapt to a corpus of one report or more."""
        sample = corpus.take(sample_of(np.arange(len(corpus))))
        summarised = sample.take(np.flatnonzero(sample.summarised))
        length = np.median([len(text) for text in sample.texts])
        looseness = float(np.interp(length, CHARACTERS, (0, 1)) * min(len(sample) / MANY, 1))
        cut = CUT + CUT_RISE_WITH_SUMMARIES * len(summarised) / len(sample)

        def centre(vectors: Matrix) -> NDArray[np.float32]:
            offset = (vectors - reference.mean).sum(axis=0) / (len(vectors) + PRIOR_REPORTS)
            return reference.mean + _between(OWN_MEAN_SHARE, looseness) * offset

        return cls(
            reference,
            centre(sample.vectors),
            centre(summarised.summary_vectors),
            NgramWeights.fit(sample.texts),
            NgramWeights.fit(summarised.summaries),
            looseness,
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
        return smooth(self._blend(corpus), _between(HIGHEST_FLOOR, self.looseness))

    def _blend(self, corpus: Corpus) -> Matrix:
        """Return unit rows of meaning and n-grams, side by side."""
        ngrams = unit(self.text_ngrams.rows(corpus.texts))
        has = np.flatnonzero(corpus.summarised).tolist()
        summaries = unit(self.summary_ngrams.rows([corpus.summaries[row] for row in has]))
        ngrams[has] = _mix(ngrams[has], summaries, SUMMARY_SHARE_OF_NGRAMS)
        share = _between(NGRAM_SHARE, self.looseness)
        ngrams *= share**0.5
        return unit(np.hstack([self.meanings(corpus) * (1 - share) ** 0.5, ngrams]))


def sample_of(rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return evenly spaced rows, enough to fit a space."""
    count = min(len(rows), SAMPLE)
    return rows[np.arange(count) * len(rows) // count]


def _between(settings: tuple[float, float], looseness: float) -> float:
    tight, loose = settings
    return tight + looseness * (loose - tight)


def _mix(first: Matrix, second: Matrix, share: float) -> Matrix:
    return unit((1 - share) * first + share * second)
