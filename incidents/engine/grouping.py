"""Decides which reports describe the same problem."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import normalize

from incidents.engine.corpus import Corpus
from incidents.engine.reference import Reference

Labels = NDArray[np.int64]
CUT = 0.35


@dataclass(frozen=True)
class Closeness:
    """How a report's similarity to its own group compares with the best other group."""

    own: float | None
    rival_label: int | None
    rival: float | None
    cut: float


def _points(corpus: Corpus, reference: Reference) -> NDArray[np.float32]:
    mean = (corpus.vectors.sum(axis=0) + 100 * reference.mean) / (len(corpus) + 100)
    return normalize(corpus.vectors - mean)


def _cluster(points: NDArray[np.float32], cut: float) -> Labels:
    if len(points) < 2:
        return np.zeros(len(points), dtype=np.int64)
    return AgglomerativeClustering(
        n_clusters=None, metric="cosine", linkage="average", distance_threshold=1 - cut
    ).fit_predict(points)


def settle(corpus: Corpus, held: Labels, reference: Reference) -> Labels:
    labels = held.copy()
    free = np.flatnonzero(held < 0)
    if len(free):
        groups = _cluster(_points(corpus, reference)[free], CUT)
        labels[free] = groups + held.max() + 1
    return labels


def place(corpus: Corpus, labels: Labels, reference: Reference) -> Labels:
    labels = labels.copy()
    for row in np.flatnonzero(labels < 0):
        call = closeness(corpus, labels, row, reference)
        joins = call.rival is not None and call.rival >= CUT
        labels[row] = call.rival_label if joins else labels.max() + 1
    return labels


def neighbours(
    corpus: Corpus, row: int, reference: Reference, count: int
) -> list[tuple[int, float]]:
    points = _points(corpus, reference)
    near = points @ points[row]
    return [(int(at), float(near[at])) for at in np.argsort(-near) if at != row][:count]


def closeness(corpus: Corpus, labels: Labels, row: int, reference: Reference) -> Closeness:
    points = _points(corpus, reference)
    near = points @ points[row]
    others = (np.arange(len(corpus)) != row) & (labels >= 0)
    means = {int(g): float(near[others & (labels == g)].mean()) for g in set(labels[others])}
    own = means.pop(int(labels[row]), None)
    if not means:
        return Closeness(own, None, None, CUT)
    rival = max(means, key=lambda label: means[label])
    return Closeness(own, rival, means[rival], CUT)


def link(centroids: NDArray[np.float32], owners: Labels, reference: Reference) -> Labels:
    if not len(owners):
        return owners.copy()
    labels = _cluster(normalize(normalize(centroids) - reference.mean), 0.6)
    shared = [label for label in set(labels) if len(set(owners[labels == label])) > 1]
    return np.where(np.isin(labels, shared), labels, -1)
