"""Floors on public data. `evaluate_grouping` scores the larger sets, which are slow to encode."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest

from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.grouping import settle
from incidents.engine.clustering.reference import reference_of
from incidents.engine.clustering.scoring import baselines, bcubed
from incidents.engine.encoding import encoder

DATA = os.environ.get("HARMTRACE_TEST_DATA", "")
UNSCORED = ["vague", "multi", "rare"]

pytestmark = pytest.mark.skipif(not DATA, reason="HARMTRACE_TEST_DATA does not name the data")


def column(file, name):
    with (Path(DATA) / file).open(encoding="utf-8", newline="") as rows:
        return {row["id"]: row[name] for row in csv.DictReader(rows)}


def settled(corpus):
    reference = reference_of(encoder.load(encoder.models.READER))
    return settle(corpus, np.full(len(corpus), -1), reference)


@pytest.fixture(scope="module")
def reviews():
    model = encoder.load(encoder.models.READER)
    labels = column("app-reviews/replika-labels.csv", "label")
    texts, summaries = (
        list(map(column(f"app-reviews/{file}.csv", name).get, labels))
        for file, name in [("replika", "text"), ("replika-summaries", "summary")]
    )
    corpus = Corpus(texts, model.encode(texts), summaries, model.encode(summaries))
    return corpus, np.array(list(labels.values()))


@pytest.mark.parametrize(("share", "floor"), [(0, 0.31), (0.3, 0.35), (0.7, 0.42), (1, 0.50)])
def test_real_complaints_group_better_the_more_have_summaries(reviews, share, floor):
    corpus, truth = reviews
    kept = np.random.default_rng(0).random(len(corpus)) < share
    summaries = np.where(kept, corpus.summaries, "").tolist()
    labels = settled(
        Corpus(corpus.texts, corpus.vectors, summaries, corpus.summary_vectors * kept[:, None])
    )
    scored = ~np.isin(truth, UNSCORED)
    score = bcubed(truth[scored], labels[scored])
    assert score.f1 >= floor
    assert score.precision >= 0.55


def test_headlines_group_better_than_by_any_peer():
    texts, truth = (
        list(column("grouping/aiid-headlines.csv", name).values()) for name in ("text", "label")
    )
    vectors = encoder.load(encoder.models.READER).encode(texts)
    score = bcubed(truth, settled(Corpus(texts, vectors, [""] * len(texts), 0 * vectors)))
    assert score.precision >= 0.70
    assert score.f1 > max(bcubed(truth, labels).f1 for labels in baselines(vectors).values())
