"""Scores weights on the products that `train --leave-out` did not see."""

import argparse
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.metrics import average_precision_score

from incidents.engine.clustering import grouping
from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.reference import reference_of
from incidents.engine.clustering.scoring import bcubed
from incidents.engine.encoding import models, runtime
from incidents.engine.encoding.reader import Reader
from incidents.engine.encoding.reading import Reading
from incidents.engine.text.masking import mask
from incidents.themes import THEMES
from training import corpus


def score(reader: Reader, products: list[corpus.Product]) -> dict[str, float]:
    pairs: list[tuple[corpus.Problem, Reading]] = []
    groupings = []
    for product in products:
        problems = [problem for problem in product.problems for _ in problem.texts]
        texts = [mask(corpus.plain(text)) for p in product.problems for text in p.texts]
        pairs += zip(problems, reader.read(texts), strict=True)
        vectors = reader.encode(texts)
        reports = Corpus(texts, vectors, [""] * len(texts), 0 * vectors)
        labels = grouping.settle(reports, np.full(len(texts), -1), reference_of(reader))
        groupings.append(bcubed([problem.summary for problem in problems], labels).f1)
    dangers, urgencies = zip(*((p.gravity == 4, read.urgency) for p, read in pairs), strict=True)
    return {
        "main theme": mean(read.themes[:1] == [p.theme] for p, read in pairs),
        "kind": mean(read.kind == THEMES[p.theme].kind for p, read in pairs),
        "average precision of dangers": average_precision_score(dangers, urgencies),
        "grouping F1": mean(groupings),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    reader = Reader(runtime.Plain(models.READER, weights=parser.parse_args().weights))
    for folder in ("complaints", "conversations"):
        for name, value in score(reader, corpus.left_out(corpus.products(folder))).items():
            print(f"{folder}, {name}: {value:.3f}")


if __name__ == "__main__":
    main()
