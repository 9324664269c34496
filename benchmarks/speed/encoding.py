"""The compiled encoder against sentence-transformers in float32: speed, and grouping."""

from collections.abc import Iterator
from statistics import mean
from time import perf_counter

import numpy as np

from benchmarks.public_data import rows
from benchmarks.speed import float32, texts
from benchmarks.speed.results import Result
from incidents.engine.clustering import grouping
from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.reference import reference_of
from incidents.engine.clustering.scoring import bcubed
from incidents.engine.encoding import encoder, models, reader, runtime

UNSCORED = ("vague", "multi", "rare")


def measure() -> Iterator[Result]:
    name, sample = models.READER, texts.real(6000)[::3]
    runs = {"ours": runtime.load(name).run, "theirs": float32.load(models.BASE).encode}
    seconds = dict.fromkeys(runs, 0.0)
    for part in (sample[:32], sample[::2], sample[1::2]):
        for who, run in runs.items():
            start = perf_counter()
            run(part)
            seconds[who] += (perf_counter() - start) * (len(part) > 32)  # the first warms up
    ours, theirs = (len(sample) / seconds[who] for who in runs)
    yield Result("Encoding, speed", ours / theirs, f"{ours:.0f} : {theirs:.0f} texts/s", least=2)

    readers = reader.load(), reader.Reader(runtime.Plain(name))
    scores = {key: [_f1(model, *labelled) for model in readers] for key, labelled in _sets()}
    detail = ", ".join(f"{key} {a:.3f} : {b:.3f}" for key, (a, b) in scores.items())
    loss = mean(theirs - ours for ours, theirs in scores.values())
    yield Result("Encoding, mean loss of grouping F1", loss, detail, most=0.005)


def _sets() -> Iterator[tuple[str, tuple[list[str], list[str], list[str]]]]:
    reviews = {row["id"]: row["text"] for row in rows("app-reviews/replika.csv")}
    told = {row["id"]: row["summary"] for row in rows("app-reviews/replika-summaries.csv")}
    labels = {row["id"]: row["label"] for row in rows("app-reviews/replika-labels.csv")}
    own = [reviews[pk] for pk in labels]
    yield "reviews", (own, [""] * len(own), list(labels.values()))
    yield "with summaries", (own, [told[pk] for pk in labels], list(labels.values()))
    for name in ("aiid-headlines", "aiaaic-links", "banking77"):
        found = rows(f"grouping/{name}.csv")
        yield name, ([r["text"] for r in found], [""] * len(found), [r["label"] for r in found])


def _f1(model: encoder.Encoder, own: list[str], summaries: list[str], labels: list[str]) -> float:
    given = np.array([bool(summary) for summary in summaries])[:, None]
    corpus = Corpus(own, model.encode(own), summaries, model.encode(summaries) * given)
    groups = grouping.settle(corpus, np.full(len(own), -1), reference_of(model))
    scored = [row for row, label in enumerate(labels) if label not in UNSCORED]
    return bcubed([labels[row] for row in scored], groups[scored].tolist()).f1
