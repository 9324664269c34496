"""Measures the peak memory of importing and settling one large deployment, through the database.

    python benchmarks/large_import.py [REPORTS]

Texts and vectors are synthetic, since encoding would take most of the run: each report is read as
its opening complaint, with noise in its vector. The model is loaded. Exits 1 above the limit.
"""

import csv
import os
import random
import string
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import django
import numpy as np
from django.core.management import call_command
from settle_memory import LIMIT_MB, measured, peak_mb

from benchmarks import invented
from incidents.engine.clustering.smoothing import unit
from incidents.engine.encoding import reader
from incidents.engine.encoding.reading import Reading

NOISE = 0.5


def write_reports(path: Path, count: int, problems: list[str]) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(30_000)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "summary"])
        for at in range(count):
            problem = chance.choice(problems)
            rest = " ".join([*chance.sample(invented.asides(), 4), *chance.sample(words, 12)])
            writer.writerow([f"{problem}\n{rest}", "" if at % 2 else problem])


def run(folder: Path, count: int) -> None:
    os.environ.update(DJANGO_SETTINGS_MODULE="harmtrace.settings", HARMTRACE_DATA=str(folder))
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    django.setup()
    from incidents.grouping import assigning

    problems, model, gauss = invented.complaints(), reader.load(), np.random.default_rng(0)
    known = dict(zip(problems, model.read(problems), strict=True))
    fallback = known[problems[0]]

    def read(texts: Sequence[str]) -> list[Reading]:
        readings = [known.get(text.partition("\n")[0], fallback) for text in texts]
        rows = np.array([reading.vector for reading in readings]).reshape(-1, len(fallback.vector))
        vectors = unit(rows + NOISE * unit(gauss.standard_normal(rows.shape, dtype=np.float32)))
        return [
            replace(reading, text=text, vector=vector, names=[])
            for reading, text, vector in zip(readings, texts, vectors, strict=True)
        ]

    write_reports(folder / "reports.csv", count, problems)
    call_command("migrate", verbosity=0)
    call_command("add_deployment", "large", "--deployer", "Large")
    with patch.object(model, "read", read):
        with measured(f"import and settle {count:,}"):
            call_command("import_reports", folder / "reports.csv", "--deployment", "large")
        with measured("settle again"):
            assigning.settle(1)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        run(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
    sys.exit(int(peak_mb() > LIMIT_MB))
