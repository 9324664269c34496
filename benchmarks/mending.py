"""Measures how much of a problem "Find more like this" brings in, with and without learning.

A simulated triager starts from the largest group of each labelled problem of the reviews, and ticks
by the (model-made) labels for three lists of twenty.

HARMTRACE_TEST_DATA=FOLDER python benchmarks/mending.py
"""

from collections import Counter

import numpy as np
from grouping import column

from incidents.engine.clustering import grouping
from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.ranking import fit_scores
from incidents.engine.clustering.reference import reference_of
from incidents.engine.clustering.similarity import Space
from incidents.engine.encoding import encoder

LISTS, LENGTH, SMALLEST_PROBLEM = 3, 20, 10


def found(rows: np.ndarray, start: list[int], wanted: set[int], *, learns: bool) -> int:
    ticked: list[int] = []
    passed: list[int] = []
    scores = rows @ rows[start].mean(axis=0)
    for _ in range(LISTS):
        if learns:
            scores = fit_scores(rows, start + ticked, ticked, passed)
        seen = {*start, *ticked, *passed}
        for row in [row for row in np.argsort(-scores).tolist() if row not in seen][:LENGTH]:
            (ticked if row in wanted else passed).append(row)
    return len(ticked)


def main() -> None:
    all_texts, labels = column("replika.csv", "text"), column("replika-labels.csv", "label")
    texts, truth = [all_texts[pk] for pk in labels], np.array(list(labels.values()))
    model = encoder.load(encoder.models.READER)
    vectors, reference = model.encode(texts), reference_of(model)
    corpus = Corpus(texts, vectors, [""] * len(texts), np.zeros_like(vectors))
    groups = grouping.settle(corpus, np.full(len(texts), -1), reference)
    rows = Space.fit(corpus, reference).meanings(corpus)
    totals: Counter[str] = Counter()
    for label, size in Counter(truth).items():
        if size >= SMALLEST_PROBLEM and label not in ("vague", "multi", "rare"):
            own = truth == label
            start = np.flatnonzero(own & (groups == np.bincount(groups[own]).argmax())).tolist()
            wanted = set(np.flatnonzero(own).tolist()) - set(start)
            totals["problems"] += 1
            totals["reports outside their problem's largest group"] += len(wanted)
            totals["found by a fixed list"] += found(rows, start, wanted, learns=False)
            totals["found by the list that learns"] += found(rows, start, wanted, learns=True)
    for name, count in totals.items():
        print(f"{count:>5} {name}")


if __name__ == "__main__":
    main()
