"""Scores the whole pipeline on the public labelled sets.

HARMTRACE_TEST_DATA=FOLDER python benchmarks/grouping.py [NAME ...] [--one-by-one]
"""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(os.environ["HARMTRACE_TEST_DATA"])
UNSCORED = ["--ignore", "vague", "multi", "rare"]


def column(name: str, field: str) -> dict[str, str]:
    with (DATA / "app-reviews" / name).open(encoding="utf-8", newline="") as file:
        return {row["id"]: row[field] for row in csv.DictReader(file)}


def labelled_reviews(folder: Path, app: str = "replika") -> Path:
    texts, labels = column(f"{app}.csv", "text"), column(f"{app}-labels.csv", "label")
    summaries = column("replika-summaries.csv", "summary") if app == "replika" else {}
    path = folder / f"{app}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "summary", "label"])
        writer.writerows([texts[pk], summaries.get(pk), label] for pk, label in labels.items())
    return path


def main() -> None:
    flags = [argument for argument in sys.argv[1:] if argument.startswith("--")]
    names = [argument for argument in sys.argv[1:] if argument not in flags]
    with tempfile.TemporaryDirectory() as folder:
        reviews = str(labelled_reviews(Path(folder)))
        runs = {
            "reviews": [reviews, "--no-summaries", *UNSCORED],
            "reviews-with-summaries": [reviews, *UNSCORED],
            "chatgpt": [str(labelled_reviews(Path(folder), "chatgpt")), *UNSCORED],
            **{path.stem: [str(path)] for path in sorted((DATA / "grouping").glob("*.csv"))},
        }
        for name in names or runs:
            print(f"\n== {name}", flush=True)
            program = Path(sys.executable).with_name("harmtrace")
            subprocess.run([program, "evaluate_grouping", *runs[name], *flags], check=True)


if __name__ == "__main__":
    main()
