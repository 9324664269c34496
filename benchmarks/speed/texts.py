"""Texts to send: all the real app reviews, then messages to a bank, then headlines."""

import csv
from pathlib import Path

from benchmarks.public_data import rows

FILES = ("app-reviews/replika.csv", "grouping/banking77.csv", "grouping/aiaaic-links.csv")


def real(count: int) -> list[str]:
    return [row["text"] for name in FILES for row in rows(name) if row["text"].strip()][:count]


def write(path: Path, texts: list[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in texts)])
    return path
