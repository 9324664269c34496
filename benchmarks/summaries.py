"""Scores the grouping of labelled reviews with no summaries, a language model's, and given ones."""

import argparse
import csv
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from public_data import rows

from incidents.engine.clustering import grouping
from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.reference import reference_of
from incidents.engine.clustering.scoring import bcubed
from incidents.engine.encoding import encoder
from incidents.engine.text.masking import mask
from incidents.engine.text.summariser import UnusableSummary, summarise

UNSCORED = {"vague", "multi", "rare"}


def write_summaries(texts: dict[str, str], options: argparse.Namespace) -> dict[str, str]:
    """Ask for the summaries that the kept file lacks, so that a long run can resume."""

    def ask(key: str) -> str:
        try:
            return summarise(texts[key], base_url=options.url, model=options.model, timeout=1800)
        except UnusableSummary:
            return ""

    with options.keep.open("a+", newline="", encoding="utf-8", buffering=1) as kept:
        kept.seek(0)
        written = {row[0]: row[1] for row in csv.reader(kept)}
        missing = [key for key in texts if key not in written]
        with ThreadPoolExecutor(options.parallel) as pool:
            for key, summary in zip(missing, pool.map(ask, missing), strict=True):
                written[key] = summary
                csv.writer(kept).writerow([key, summary])
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="an OpenAI-compatible address, ending in /v1")
    parser.add_argument("model")
    parser.add_argument("keep", type=Path, help="a file for the summaries, outside the repository")
    parser.add_argument("--count", type=int, help="take a seeded subset of this size")
    parser.add_argument("--parallel", type=int, default=1, help="requests at a time")
    options = parser.parse_args()

    labels = {row["id"]: row["label"] for row in rows("app-reviews/replika-labels.csv")}
    given = {row["id"]: row["summary"] for row in rows("app-reviews/replika-summaries.csv")}
    reviews = {row["id"]: row["text"] for row in rows("app-reviews/replika.csv")}
    keys = random.Random(0).sample(list(labels), len(labels))[: options.count]
    texts = [mask(reviews[key]) for key in keys]
    written = write_summaries(dict(zip(keys, texts, strict=True)), options)

    model = encoder.load(encoder.models.READER)
    vectors = model.encode(texts)
    scored = [row for row, key in enumerate(keys) if labels[key] not in UNSCORED]
    print(f"{len(keys)} reviews, {len(scored)} scored")
    print(f"{'Summaries':<28} usable  precision  recall     F1")
    for name, source in (("none", {}), (options.model, written), ("given", given)):
        summaries = [source.get(key, "") for key in keys]
        present = np.array([bool(summary) for summary in summaries])
        corpus = Corpus(texts, vectors, summaries, model.encode(summaries) * present[:, None])
        groups = grouping.settle(corpus, np.full(len(keys), -1), reference_of(model))
        precision, recall, f1 = bcubed([labels[keys[row]] for row in scored], groups[scored])
        print(f"{name:<28} {present.sum():>6} {precision:>10.3f} {recall:>7.3f} {f1:>6.3f}")


if __name__ == "__main__":
    main()
