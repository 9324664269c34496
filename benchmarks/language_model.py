"""Scores `import_reports` on the labelled Replika reviews, without a language model and with one.

python benchmarks/language_model.py --relay FOLDER    # see relay.py
python benchmarks/language_model.py --url http://127.0.0.1:11434/v1 --model NAME --count 200

Requests and answers quote real reviews, so keep FOLDER outside the repository.
"""

import argparse
import csv
import io
import os
import random
import re
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import relay
from public_data import rows

from incidents.engine.clustering.scoring import bcubed

UNSCORED = {"vague", "multi", "rare"}
Table = dict[str, dict[str, str]]


def by_id(name: str) -> Table:
    return {row["id"]: row for row in rows(f"app-reviews/{name}.csv")}


def run(reviews: Table, settings: dict[str, str]) -> Table:
    """Import the reviews into a scratch site, and return its export."""
    with tempfile.TemporaryDirectory() as folder:
        env = {k: v for k, v in os.environ.items() if not k.startswith("HARMTRACE_LLM")}
        env |= {"HARMTRACE_DATA": f"{folder}/site", "DATABASE_URL": "", "REDIS_URL": "", **settings}

        def harmtrace(*arguments: str) -> str:
            command = [str(Path(sys.executable).with_name("harmtrace")), *arguments]
            return subprocess.check_output(command, env=env, encoding="utf-8")

        with Path(folder, "reviews.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(
                [("id", "text"), *((k, r["text"]) for k, r in reviews.items())]
            )
        harmtrace("migrate")
        harmtrace("add_deployment", "replika", "--deployer", "Luka", "--name", "Replika")
        harmtrace("import_reports", file.name, "--deployment", "replika")
        export = harmtrace("export_reports", "--deployment", "replika", "--raw")
    return {row["external_id"]: row for row in csv.DictReader(io.StringIO(export))}


def show(name: str, found: Table) -> None:
    labels = {pk: row["label"] for pk, row in by_id("replika-labels").items() if pk in found}
    scored = [pk for pk, label in labels.items() if label not in UNSCORED]
    score = bcubed(
        (labels[pk] for pk in scored), (found[pk]["incident"] or f"-{pk}" for pk in scored)
    )
    read = {pk: row for pk, row in by_id("replika-gravity").items() if pk in found}
    kinds = [found[pk]["kind"] == row["kind"] for pk, row in read.items() if row["kind"] != "none"]
    right = {
        label: set(re.findall(r"\w+", names))
        for label, names, *_ in map(dict.values, rows("app-reviews/replika-themes.csv"))
    }
    themes = [
        found[pk]["themes"].split("; ")[0] in right[label]
        for pk, label in labels.items()
        if right.get(label, set()) - {"other"}
    ]
    dangers = [bool(found[pk]["safety_rank"]) for pk, row in read.items() if row["gravity"] == "4"]
    print(
        f"{name}: F1 {score.f1:.3f}, precision {score.precision:.3f}, recall {score.recall:.3f},"
        f" {len({row['incident'] for row in found.values()} - {''})} incidents;"
        f" AI or service {sum(kinds) / len(kinds):.3f}; main theme {sum(themes) / len(themes):.3f};"
        f" {sum(dangers)} of {len(dangers)} dangers, on a list of"
        f" {sum(bool(row['safety_rank']) for row in found.values())}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--relay", type=Path, metavar="FOLDER")
    source.add_argument("--url", help="an OpenAI-compatible address, ending in /v1")
    parser.add_argument("--model", default="relay")
    parser.add_argument("--count", type=int, help="take a seeded sample of this size")
    options = parser.parse_args()

    ids = sorted(by_id("replika-labels"))
    chosen = set(random.Random(0).sample(ids, options.count or len(ids)))
    reviews = {pk: row for pk, row in by_id("replika").items() if pk in chosen}
    with relay.serve(options.relay) if options.relay else nullcontext(options.url) as url:
        settings = {"URL": url, "MODEL": options.model, "SECONDS": "3600"}
        found = run(reviews, {f"HARMTRACE_LLM_{name}": value for name, value in settings.items()})
    show(f"With {options.model}", found)
    show("Without", run(reviews, {}))


if __name__ == "__main__":
    main()
