"""Decides which reports describe the same problem."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.linkage import cluster, members_of
from incidents.engine.clustering.neighbourhood import Neighbourhood
from incidents.engine.clustering.reference import Reference
from incidents.engine.clustering.similarity import Space, sample_of
from incidents.engine.clustering.smoothing import Matrix, unit

Labels = NDArray[np.int64]
# A reference, to which a space is fitted on the corpus; or for part of a deployment, its space.
Basis = Reference | Space

FREE = -1
# The share of a cluster, or of a held group, that the two must have in common to be one problem.
MIN_CLAIM_SHARE = 0.25
# Between groups that could both take a report, this many nearest members of each decide.
VOTING_MEMBERS = 3
ROWS_AT_ONCE = 250
PATTERN_CUT = 0.75
# Complaints in general count as this many incidents in the centre of all deployments.
PATTERN_PRIOR = 30


@dataclass(frozen=True)
class Closeness:
    """A report's similarity to the rest of its group and to the best other, if there are any."""

    own: float | None
    rival_label: int | None
    rival: float | None
    cut: float


def settle(corpus: Corpus, held: Labels, basis: Basis) -> Labels:
    """Regroup the free rows (-1). The others keep their labels, and new labels are above theirs.

    All rows are clustered as if none were held, and held groups then claim clusters. A claim
    leaves no free row in its cluster and never helps another claim, so settling twice is
    settling once.
    """
    if (held >= 0).all():
        return held.astype(np.int64)
    order = np.array(
        sorted(range(len(corpus)), key=lambda row: (corpus.texts[row], corpus.summaries[row]))
    )
    # The corpus is read a part at a time: a sorted copy of a large one would double its memory.
    space = _space(corpus.take(sample_of(order)), basis)
    parts = np.split(order, range(ROWS_AT_ONCE, len(order), ROWS_AT_ONCE))
    meanings = np.vstack([space.meanings(corpus.take(part)) for part in parts])
    clusters = cluster(
        meanings,
        lambda rows: space.points(corpus.take(order[rows])),
        space.cut,
        absorb=True,
    )
    labels = np.empty(len(corpus), dtype=np.int64)
    labels[order] = _claim(clusters, held[order], meanings)
    return labels


def place(corpus: Corpus, labels: Labels, basis: Basis) -> Labels:
    """Put each row labelled -1, in turn, into the group that fits it, or into a new one."""
    labels = labels.astype(np.int64)
    arrivals = np.flatnonzero(labels < 0)
    if not len(arrivals):
        return labels
    space = _space(corpus, basis)
    meanings = space.meanings(corpus)
    for start in range(0, len(arrivals), ROWS_AT_ONCE):
        batch = arrivals[start : start + ROWS_AT_ONCE]
        neighbourhood = Neighbourhood.around(batch, corpus, space, meanings)
        for row in batch:
            affinities = neighbourhood.affinities(row, labels)
            fitting = [label for label, affinity in affinities.items() if affinity >= space.cut]
            if fitting:
                members = neighbourhood.rows[np.isin(labels[neighbourhood.rows], fitting)]
                labels[row] = _choose(meanings[[row]], meanings[members], labels[members])[0]
            else:
                labels[row] = max(labels.max(), FREE) + 1
    return labels


def neighbours(corpus: Corpus, row: int, basis: Basis, count: int) -> list[tuple[int, float]]:
    """Return the other rows most like this one, best first, each with a similarity up to 1."""
    space = _space(corpus, basis)
    neighbourhood = Neighbourhood.around(np.array([row]), corpus, space, space.meanings(corpus))
    return neighbourhood.nearest(row, count)


def closeness(corpus: Corpus, labels: Labels, row: int, basis: Basis) -> Closeness:
    """Say how close the call was, by the measure with which `place` admits a report."""
    space = _space(corpus, basis)
    fellows = np.flatnonzero(labels == labels[row])
    neighbourhood = Neighbourhood.around(
        np.array([row]), corpus, space, space.meanings(corpus), fellows
    )
    affinities = neighbourhood.affinities(row, labels)
    own = affinities.pop(int(labels[row]), None)
    if not affinities:
        return Closeness(own, None, None, space.cut)
    rival = max(affinities, key=affinities.__getitem__)
    return Closeness(own, rival, affinities[rival], space.cut)


def link(centroids: Matrix, owners: Labels, reference: Reference) -> Labels:
    """Give one label to incidents of different owners about one problem, and -1 to the rest."""
    labels = np.full(len(owners), FREE, dtype=np.int64)
    if len(np.unique(owners)) < 2:
        return labels
    vectors = unit(centroids.astype(np.float32))
    offsets = vectors - reference.mean
    # What all the incidents share, such as being about banks, is no sign of one problem.
    offsets -= offsets.sum(axis=0) / (len(offsets) + PATTERN_PRIOR)
    points = unit(offsets)
    groups = members_of(cluster(points, points.__getitem__, PATTERN_CUT))
    for label, rows in enumerate(rows for rows in groups if len(set(owners[rows])) > 1):
        labels[rows] = label
    return labels


def _space(corpus: Corpus, basis: Basis) -> Space:
    return basis if isinstance(basis, Space) else Space.fit(corpus, basis)


def _claim(clusters: Labels, held: Labels, meanings: Matrix) -> Labels:
    """Give each cluster's free rows to the held groups in it, or else a new label."""
    labels = held.astype(np.int64)
    sizes = dict(zip(*np.unique(held, return_counts=True), strict=True))
    next_label = max(held.max(), FREE) + 1
    for rows in members_of(clusters):
        free, kept = rows[held[rows] < 0], rows[held[rows] >= 0]
        if not len(free):
            continue
        # One report that a person moved elsewhere must not drag its lookalikes after it.
        claimants = [
            label
            for label, shared in zip(*np.unique(held[kept], return_counts=True), strict=True)
            if shared >= MIN_CLAIM_SHARE * min(sizes[label], len(rows))
        ]
        if claimants:
            members = kept[np.isin(held[kept], claimants)]
            labels[free] = _choose(meanings[free], meanings[members], held[members])
        else:
            labels[free] = next_label
            next_label += 1
    return labels


def _choose(rows: Matrix, members: Matrix, labels: Labels) -> Labels:
    """Pick for each row the label of the nearest members.

    Unsmoothed, because smoothing blurs the very difference for which a person split two groups.
    """
    groups = members_of(labels)
    names = labels[[group[0] for group in groups]]
    chosen = []
    for start in range(0, len(rows), ROWS_AT_ONCE):
        matrix = rows[start : start + ROWS_AT_ONCE] @ members.T
        votes = [np.sort(matrix[:, group])[:, -VOTING_MEMBERS:].mean(axis=1) for group in groups]
        chosen.append(names[np.argmax(votes, axis=0)])
    return np.concatenate(chosen)
