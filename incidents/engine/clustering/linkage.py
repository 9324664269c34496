"""Average-link clustering in bounded memory: exact for a few thousand rows, in blocks above."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering

from incidents.engine.clustering.smoothing import Matrix, smooth

Indices = NDArray[np.int64]

# Up to this many rows are clustered exactly, with all their pairs in memory.
EXACT = 4500
# Beyond that, the rows themselves take much of the memory, so blocks are smaller.
BLOCK = 3000
OUTLINE_STEPS = 3
MERGING_ROUNDS = 3
SPLITTING_STEPS = 10
# A group is absorbed if its similarity to a larger one is above REACH, and its similarity to
# every other is under RIVAL times that.
REACH = 0.24
RIVAL = 0.67
ABSORBING_ROUNDS = 3


def cluster(
    outline: Matrix,
    points_of: Callable[[Indices], Matrix],
    cut: float,
    *,
    absorb: bool = False,
) -> Indices:
    """Label rows so that groups whose mean dot product is above `cut` are one.

    `outline` has a cheap vector for each row, which only decides the blocks. `points_of` gives
    the rows to compare, a block at a time.
    With `absorb`, a group below the cut still joins a larger one that is clearly its nearest.
    """
    if len(outline) <= EXACT:
        return _label(points_of(np.arange(len(outline))), cut, absorb)
    return _cluster_in_blocks(outline, points_of, cut, absorb)


def members_of(labels: Indices) -> list[Indices]:
    """Return the rows of each label, in the order of labels."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def _cluster_in_blocks(
    outline: Matrix,
    points_of: Callable[[Indices], Matrix],
    cut: float,
    absorb: bool,
) -> Indices:
    # Smoothed, so that near neighbours fall on the same side of a border.
    outline = smooth(outline, steps=OUTLINE_STEPS)
    # Each group lives in the row of its first member, which is also its label.
    parents = np.arange(len(outline))
    sizes = np.ones(len(outline), dtype=np.float32)
    means: dict[int, NDArray[np.float16]] = {}

    def merge(rows: Indices, points: Matrix, absorb: bool) -> None:
        for members in members_of(_label(points, cut, absorb)):
            group = rows[members]
            mean = np.average(points[members], axis=0, weights=sizes[group])
            for row in group:
                means.pop(row, None)
            means[group[0]] = mean.astype(np.float16)
            sizes[group[0]] = sizes[group].sum()
            parents[group] = group[0]

    for rows in _blocks(outline, np.arange(len(outline)), np.random.default_rng(0)):
        merge(rows, points_of(rows), absorb)
    labels = parents.copy()
    # A border between blocks may run through a problem, so the groups meet again in new blocks.
    for seed in range(1, MERGING_ROUNDS + 1):
        blocks = list(_blocks(outline, np.unique(labels), np.random.default_rng(seed)))
        for rows in blocks:
            merge(rows, np.array([means[row] for row in rows], dtype=np.float32), absorb=False)
        labels = parents[labels]
        if len(blocks) == 1:
            break
    return labels


def _label(points: Matrix, cut: float, absorb: bool) -> Indices:
    labels = _average_link(points, cut)
    for _ in range(ABSORBING_ROUNDS if absorb else 0):
        labels = _absorb(points, labels)
    return labels


def _absorb(points: Matrix, labels: Indices) -> Indices:
    """Join groups to clearly nearest larger ones. The fewer the problems, the fewer the rivals."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 3:  # with no rival, nothing shows that the nearest is near
        return labels
    groups = np.arange(len(sizes))
    shares = (1 / sizes[labels]).astype(np.float32)
    means = sparse.csr_matrix((shares, (labels, np.arange(len(labels))))) @ points
    similarities = means @ means.T
    # As if each group had one more member, unlike anything: a small one is weak evidence.
    similarities *= sizes / (sizes + 1)
    np.fill_diagonal(similarities, -np.inf)
    hosts = similarities.argmax(axis=1)
    best = similarities[groups, hosts]
    similarities[groups, hosts] = -np.inf
    moves = (best > REACH) & (similarities.max(axis=1) < RIVAL * best) & (sizes[hosts] > 1)
    moves &= (sizes[hosts] > sizes) | ((sizes[hosts] == sizes) & (hosts < groups))
    # A host that is moving itself takes nothing in until the next round.
    groups = np.where(moves & ~moves[hosts], hosts, groups)
    return groups[labels]


def _average_link(points: Matrix, cut: float) -> Indices:
    if len(points) < 2:
        return np.zeros(len(points), dtype=np.int64)
    distances = points @ points.T
    # Points may be longer than 1, and a distance must not be negative.
    top = max(float(distances.max()), cut) + 1
    np.subtract(top, distances, out=distances)
    return AgglomerativeClustering(
        n_clusters=None, metric="precomputed", linkage="average", distance_threshold=top - cut
    ).fit_predict(distances)


def _blocks(outline: Matrix, rows: Indices, random: np.random.Generator) -> Iterator[Indices]:
    """Halve the rows by two-means until each part is a block."""
    if len(rows) <= BLOCK:
        yield rows
        return
    for half in _halves(outline[rows], random):
        yield from _blocks(outline, rows[half], random)


def _halves(vectors: Matrix, random: np.random.Generator) -> list[Indices]:
    """Two-means in which each side keeps a quarter of the rows, so that halving always ends."""
    first, second = vectors[random.choice(len(vectors), 2, replace=False)]
    quarter = len(vectors) // 4
    for _ in range(SPLITTING_STEPS):
        side = vectors @ (second - first) - (second @ second - first @ first) / 2
        border = np.clip((side < 0).sum(), quarter, len(vectors) - quarter)
        halves = np.split(np.argsort(side, kind="stable"), [border])
        first, second = (vectors[half].mean(axis=0) for half in halves)
    return halves
