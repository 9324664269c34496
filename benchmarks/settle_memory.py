"""Measures the time and peak memory of grouping one large deployment.

    python benchmarks/settle_memory.py [--reports 50000]

The reports are invented: the corpus's complaints among asides and made-up words. Encoding
them all would take most of the run, so a pool is encoded, and each report's vector is a pool
vector plus noise. The model stays loaded, as it does in a worker. Exits 1 above the limit.
"""

import argparse
import random
import resource
import string
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import numpy as np

from benchmarks import invented
from incidents.engine.clustering import grouping
from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.reference import reference_of
from incidents.engine.clustering.smoothing import Matrix, unit
from incidents.engine.encoding import encoder

LIMIT_MB = 2000
POOL = 1000
VOCABULARY = 30_000


def invent(count: int, model: encoder.Encoder, noise: float) -> Corpus:
    """Return distinct reports of about 250 characters, half of them with a summary."""
    chance, gauss = random.Random(0), np.random.default_rng(0)
    problems = chance.choices(invented.complaints(), k=POOL)
    pool = [" ".join([problem, *chance.sample(invented.asides(), 4)]) for problem in problems]
    words = ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(VOCABULARY)]
    rows = chance.choices(range(POOL), k=count)

    def scatter(texts: list[str]) -> Matrix:
        vectors = model.encode(texts)[rows]
        vectors += noise * unit(gauss.standard_normal(vectors.shape, dtype=np.float32))
        return unit(vectors)

    summary_vectors = scatter(problems)
    summary_vectors[1::2] = 0
    return Corpus(
        [" ".join([pool[row], *chance.sample(words, 12)]) for row in rows],
        scatter(pool),
        ["" if at % 2 else problems[row] for at, row in enumerate(rows)],
        summary_vectors,
    )


def peak_mb() -> float:
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6


@contextmanager
def measured(step: str) -> Iterator[None]:
    start = perf_counter()
    yield
    print(f"{step:<28}{perf_counter() - start:7.1f} s   peak {peak_mb():5.0f} MB", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure grouping one large deployment.")
    parser.add_argument("--reports", type=int, default=50_000)
    parser.add_argument("--noise", type=float, default=0.4, help="3 leaves most reports alone")
    options = parser.parse_args()
    count = options.reports

    with measured("load the model, invent"):
        model = encoder.load(encoder.models.READER)
        reference = reference_of(model)
        corpus = invent(count, model, options.noise)
    with measured(f"settle {count:,}"):
        labels = grouping.settle(corpus, np.full(count, -1), reference)
    for arrivals in (1, 250):
        with measured(f"place {arrivals}"):
            grouping.place(corpus, np.where(np.arange(count) < arrivals, -1, labels), reference)
    incidents = corpus.vectors[:20_000]
    with measured(f"link {len(incidents):,}"):
        grouping.link(incidents, np.arange(len(incidents)) % 50, reference)
    print(f"{len(np.unique(labels)):,} groups")
    return int(peak_mb() > LIMIT_MB)


if __name__ == "__main__":
    sys.exit(main())
