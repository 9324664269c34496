"""Scores a grouping against known labels, and gives off-the-shelf peers to compare with."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import HDBSCAN, AgglomerativeClustering

AVERAGE_LINK_DISTANCE = 0.45  # its best on the labelled sets, with the built-in model


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


def bcubed(truth: Iterable[Hashable], predicted: Iterable[Hashable]) -> Score:
    """Average over reports how pure each one's group is, and how much of its problem it holds."""
    pairs = list(zip(truth, predicted, strict=True))
    if not pairs:
        raise ValueError("There are no labelled reports to score.")
    problems = Counter(problem for problem, _ in pairs)
    groups = Counter(group for _, group in pairs)
    shared = Counter(pairs).items()
    precision = sum(count**2 / groups[group] for (_, group), count in shared) / len(pairs)
    recall = sum(count**2 / problems[problem] for (problem, _), count in shared) / len(pairs)
    return Score(precision, recall, 2 * precision * recall / (precision + recall))


def baselines(vectors: NDArray[np.float32]) -> dict[str, NDArray[np.int64]]:
    """Label the rows by each peer at one fixed setting. Memory grows with the square of rows."""
    alone = np.arange(len(vectors), dtype=np.int64)
    average = dense = alone
    if len(vectors) > 1:
        average = AgglomerativeClustering(
            n_clusters=None,
            metric="cosine",
            linkage="average",
            distance_threshold=AVERAGE_LINK_DISTANCE,
        ).fit_predict(vectors)
        dense = HDBSCAN(min_cluster_size=2, min_samples=2, copy=True).fit_predict(vectors)
        # Noise points count as groups of one.
        dense = np.where(dense < 0, len(vectors) + alone, dense)
    return {"Average link": average, "HDBSCAN": dense, "Every report alone": alone}
