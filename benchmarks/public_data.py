"""Reads the public data that the benchmarks measure against."""

import csv
import os
from pathlib import Path


def rows(name: str) -> list[dict[str, str]]:
    """Return the rows of a CSV file under HARMTRACE_TEST_DATA."""
    folder = os.environ.get("HARMTRACE_TEST_DATA")
    if not folder:
        raise SystemExit("Set HARMTRACE_TEST_DATA to the folder of public data.")
    with (Path(folder) / name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
