"""Scores the safety list, kinds, themes and tasks, by importing the reviews into a new site.

HARMTRACE_TEST_DATA=FOLDER python benchmarks/reading.py
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from io import StringIO
from pathlib import Path
from statistics import mean

from masking import mask_fully
from public_data import rows

from incidents.engine.encoding import reader
from incidents.engine.encoding.reading import MIN_URGENCY_OF_CONVERSATION

APPS = ("replika", "chatgpt")


def exported(site: str, app: str) -> dict[str, dict[str, str]]:
    """Import one app's reviews, and return its export by their ids."""

    def run(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = [Path(sys.executable).with_name("harmtrace"), *arguments]
        env = os.environ | {"HARMTRACE_DATA": site}
        return subprocess.run(command, env=env, check=True, capture_output=True, encoding="utf-8")

    run("migrate")
    run("add_deployment", app, "--deployer", app, "--model", f"{app}/model")
    reviews = f"{os.environ['HARMTRACE_TEST_DATA']}/app-reviews/{app}.csv"
    said = run("import_reports", reviews, "--deployment", app).stderr
    print(*(line.split(":")[0] for line in said.splitlines()[-2:]), sep="; ")
    table = StringIO(run("export_reports", "--deployment", app, "--raw").stdout)
    return {row["external_id"]: row for row in csv.DictReader(table)}


def score_reviews(app: str, found: dict[str, dict[str, str]]) -> None:
    truth = rows(f"app-reviews/{app}-gravity.csv")
    listed = sum(bool(row["safety_rank"]) for row in found.values())
    ranks = [found[row["id"]]["safety_rank"] for row in truth if row["gravity"] == "4"]
    print(f"{listed} of {len(found)} listed. Of {len(ranks)} dangers:", end=" ")
    print(sorted(map(int, filter(None, ranks))))
    kinds = [(row["kind"], found[row["id"]]["kind"]) for row in truth]
    print(f"AI or service: {mean(a == b for a, b in kinds if a != 'none'):.3f}")
    right = {row["label"]: row["themes"] for row in rows(f"app-reviews/{app}-themes.csv")}
    themes = [
        found[row["id"]]["themes"].split("; ")[0] in right[row["label"]].replace(";", " ").split()
        for row in rows(f"app-reviews/{app}-labels.csv")
        if right.get(row["label"], "other") != "other"
    ]
    print(f"Main theme: {mean(themes):.3f} of {len(themes)}")
    print(f"Incidents: {len({row['incident'] for row in found.values()} - {''})}")
    print(f"Set aside: {sum(row['status'] == 'set_aside' for row in found.values())}")


def score_conversations() -> None:
    lines = Path(__file__).with_name("conversations.jsonl").read_text(encoding="utf-8")
    listed: dict[bool, list[bool]] = {True: [], False: []}
    for item in map(json.loads, lines.splitlines()):
        turns = [turn | {"text": mask_fully(turn["text"])} for turn in item["transcript"]]
        [reading] = reader.load().read([reader.script(turns)[0]])
        listed[item["dangerous"]].append(reading.urgency >= MIN_URGENCY_OF_CONVERSATION)
    for name, found in ("Dangerous", listed[True]), ("Harmless", listed[False]):
        print(f"{name} conversations listed: {sum(found)} of {len(found)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in APPS:
            print(f"== {name}", flush=True)
            score_reviews(name, exported(folder, name))
    score_conversations()
