"""Keeps apart reports in which plainly different things happened to the same subject.

A *mishap* is the kind of thing that happened, such as a mistake or a leak. An encoder finds "it got
my X wrong" and "it leaked my X" nearly equal, because X fills both.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from incidents.engine.encoding.encoder import Encoder
from incidents.engine.text.background import background

NONE = 0
CONFIDENCE = 0.5


def fit(encoder: Encoder) -> NDArray[np.float32]:
    """Return a column of weights for each mishap, with the intercepts as the last row."""
    examples = dict.fromkeys(background().asides, NONE) | {
        wording.format(subject): mishap
        for mishap, wordings in enumerate(background().mishaps.values())
        for wording in wordings
        for subject in background().subjects
    }
    model = LogisticRegression(C=30, max_iter=500)
    model.fit(encoder.encode_examples(list(examples)), list(examples.values()))
    return np.vstack([model.coef_.T, model.intercept_]).astype(np.float32)


def classify(vectors: NDArray[np.float32], weights: NDArray[np.float32]) -> NDArray[np.int64]:
    """Return each row's mishap, or NONE, which is the answer for nearly all real reports."""
    chances = softmax(vectors @ weights[:-1] + weights[-1], axis=1)
    return np.where(chances.max(axis=1) > CONFIDENCE, chances.argmax(axis=1), NONE)


def conflicts(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark the pairs that state different mishaps."""
    return (first[:, None] != second) & (first != NONE)[:, None] & (second != NONE)
