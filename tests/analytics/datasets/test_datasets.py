import hashlib
import io
import json
from collections import defaultdict
from itertools import product
from zipfile import ZipFile

import frictionless
import pandas as pd
import pytest
from django.conf import settings

from analytics.datasets.services import freeze
from analytics.datasets.suppression import suppress
from analytics.models.datasets import DatasetFile
from core.actors import COMMAND, reporter
from core.log import notes, tree, verify
from core.models import Event
from incidents.reporters import services as reporters
from tests import build


@pytest.fixture
def fetch(researcher, browse):
    def files(number, **asked):
        body = browse(researcher).get(f"/datasets/{number}/package.zip", asked).content
        with ZipFile(io.BytesIO(body)) as zipped:
            return {name: zipped.read(name) for name in zipped.namelist()}

    return files


def frame(files, name):
    return pd.read_csv(io.BytesIO(files[f"{name}.csv"]))


def validate(files, folder):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    report = frictionless.validate(folder / "datapackage.json")
    assert report.valid, report.flatten(["type", "message"])


def test_a_dataset_validates_loads_and_links_reports_to_models_and_fixes(history, fetch, tmp_path):
    build.report(history[0].deployment, "https://example.org " * 12)
    build.join(history[3].incident, build.report(history[3].deployment, history[3].text))
    freeze(actor=COMMAND)
    files = fetch(1, text="true")
    validate(files, tmp_path)
    reports = frame(files, "reports")
    assert list(reports.is_copy) == [False] * 4 + [True]
    traced = reports.merge(frame(files, "release_models")).merge(
        frame(files, "models"), left_on="model", right_on="id"
    )
    assert traced.name.value_counts().to_dict() == {
        "basis/one": 5,
        "lets/tuned": 3,
        "sift/tuned": 2,
    }
    fixed = frame(files, "incidents").merge(frame(files, "fixes"), left_on="fix", right_on="id")
    assert list(fixed.outcome) == ["held", "failed"]
    assert list(fixed.evidence.fillna("")) == ["reporters confirmed", ""]
    assert list(fixed.days_to_fix.fillna(-1)) == [10, -1]
    assert list(frame(files, "deployments").deployer) == ["Acme", "'=Rival, céleri"]


def test_a_dataset_carries_what_it_takes_to_cite_and_check_it(history, fetch):
    freeze(actor=COMMAND, licence="CC0-1.0")
    spelt = fetch(1)["datapackage.json"]
    package = json.loads(spelt)
    frozen = Event.objects.get(kind="dataset.frozen")
    assert frozen.data["sha256"] == hashlib.sha256(spelt).hexdigest()
    size, _ = notes.read_checkpoint(package["log"]["checkpoint"], tree.verifier_key())
    assert size == Event.objects.filter(pk__lt=frozen.pk).count()
    assert (package["encoder"], package["licenses"][0]["name"]) == (settings.ENCODER, "CC0-1.0")
    assert package["citation"] in fetch(1)["README.md"].decode()
    assert freeze(actor=COMMAND).number == 2


def test_text_is_masked_consented_and_gone_after_an_erasure(history, fetch, tmp_path):
    freeze(actor=COMMAND)
    before, texts = fetch(1), frame(fetch(1, text="true"), "texts")
    assert list(texts.report) == [history[0].pk, history[1].pk]
    assert texts.text[0].startswith("'=1+1 céleri") and "900111" not in texts.text[0]
    assert not any(word in b"".join(before.values()) for word in (b"1+1", b"Titlewords"))
    reporters.erase_report(actor=reporter(history[0].pk))
    reporters.set_sharing(actor=reporter(history[1].pk), share_with_researchers=False)
    reporters.set_sharing(actor=reporter(history[2].pk), share_with_researchers=True)
    assert frame(fetch(1, text="true"), "texts").empty
    assert fetch(1) == before
    validate(fetch(1, text="true"), tmp_path)


@pytest.mark.tampers
def test_a_changed_file_fails_the_log(history):
    freeze(actor=COMMAND)
    other = DatasetFile.objects.get(path="fixes.csv").packed
    DatasetFile.objects.filter(path="reports.csv").update(packed=other)
    with pytest.raises(verify.Broken, match=r"reports\.csv differs"):
        verify.verify()


def worlds(total):
    """Every way that `total` reporters could answer a question with three answers, or not."""
    for counts in product(range(total + 1), repeat=3):
        if sum(counts) <= total:
            yield dict(zip(("woman", "man", "other"), counts, strict=True))


@pytest.mark.parametrize("total", [1, 10, 11, 12, 21, 22, 23, 33, 34, 44])
def test_no_hidden_count_can_be_narrowed_down_by_one_who_knows_the_total_and_the_rule(total):
    alike = defaultdict(list)
    for world in worlds(total):
        alike[tuple(suppress(world, total).items())].append(world)
    for published, possible in alike.items():
        assert not 0 < total - sum(count or 0 for _, count in published) < min(11, total)
        for group, count in published:
            if count is None:
                assert {world[group] for world in possible} >= set(range(min(10, total) + 1))
            else:
                assert 11 <= count < total


def test_two_datasets_and_their_totals_give_no_hidden_count_away(deployment, fetch):
    def file(count, gender):
        answers = {"gender": gender} if gender else {}
        return [build.report(deployment, domain=1, attributes=answers) for _ in range(count)]

    with build.days_ago(100):
        women, _, others = file(14, "woman"), file(12, "man"), file(3, "other")
        build.report(deployment, women[0].text, domain=1, attributes={"gender": "woman"})
    file(11, "other")  # in a quarter that has not ended
    freeze(actor=COMMAND)
    for report in (women[1], others[0]):
        reporters.erase_report(actor=reporter(report.pk))
    freeze(actor=COMMAND)
    first, second = fetch(1), fetch(2)
    assert first["groups.csv"] == second["groups.csv"]

    cells = frame(first, "groups").set_index("group").reporters
    published = {group: None if pd.isna(count) else count for group, count in cells.items()}
    assert published == {"woman": 14, "man": None, "other": None}
    reports = frame(first, "reports").query("not is_copy")
    total = int((reports.received_month == reports.received_month.min()).sum())
    possible = [world for world in worlds(total) if suppress(world, total) == published]
    assert total == 29 and {"woman": 14, "man": 12, "other": 3} in possible
    for group in ("man", "other"):
        assert {world[group] for world in possible} >= set(range(11))
