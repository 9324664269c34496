"""The baseline: a process that only encodes a table, with sentence-transformers in float32."""

import csv
import sys
from pathlib import Path
from typing import Any


def load(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, device="cpu", local_files_only=True).float()


if __name__ == "__main__":
    with Path(sys.argv[2]).open(encoding="utf-8", newline="") as file:
        load(sys.argv[1]).encode([row["text"] for row in csv.DictReader(file)])
