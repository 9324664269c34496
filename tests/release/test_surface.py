import json
import re
from functools import reduce
from operator import getitem

import pytest

from tests.release import surface

REPORTS = ("paths", "/api/v1/reports/")


@pytest.fixture(scope="module")
def present():
    return surface.present()


def test_nothing_that_was_offered_is_broken(present):
    assert not list(surface.breaks(surface.pinned(), present))


def test_all_that_is_offered_is_pinned(present):
    pinned = surface.pinned()
    changed = [name for name, part in present.items() if part != pinned.get(name)]
    assert not changed, "Run `python -m tests.release.pin`, so that these are held too."


def test_the_docs_name_every_command_and_setting(present):
    docs = (surface.ROOT / "docs/operation.md").read_text()
    words = set(re.findall(r"`(\w+)", docs))
    names = [name.split()[1] for name in present if name.startswith(("command", "setting"))]
    assert not [name for name in names if not {name, name.removeprefix("HARMTRACE")} & words]


def component(document, *place):
    reference = reduce(getitem, place, document)["content"]["application/json"]["schema"]["$ref"]
    return document["components"]["schemas"][reference.rpartition("/")[2]]


def sent(document):
    return component(document, *REPORTS, "post", "requestBody")


def answered(document):
    return component(document, *REPORTS, "post", "responses", "201")


def filters(document):
    return reduce(getitem, (*REPORTS, "get", "parameters"), document)


def statuses(document):
    return next(item for item in filters(document) if item["name"] == "status")["schema"]["enum"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda d: d["paths"].pop("/api/v1/receipt/"), "GET /api/v1/receipt/ is gone"),
        (lambda d: filters(d).clear(), "query deployment is gone"),
        (lambda d: filters(d)[0].update(required=True), "is now required"),
        (lambda d: statuses(d).remove("waiting"), "lost the value 'waiting'"),
        (lambda d: answered(d)["properties"].pop("receipt"), "receipt is gone"),
        (lambda d: answered(d)["properties"]["id"].update(type="string"), "changed its type"),
        (lambda d: answered(d)["properties"]["id"].update(nullable=True), "may now be null"),
        (lambda d: answered(d)["required"].remove("id"), "may now be missing"),
        (lambda d: sent(d).update(required=["occurred_on"]), "occurred_on is now required"),
        (lambda d: sent(d)["properties"]["occurred_on"].pop("nullable"), "no longer takes null"),
        (lambda d: sent(d)["properties"]["text"].update(maxLength=9), "tighter maxLength"),
        (lambda d: sent(d)["properties"].update(more={"type": "string"}), None),
        (lambda d: answered(d)["properties"].update(more={"type": "string"}), None),
        (lambda d: statuses(d).append("more"), None),
    ],
)
def test_a_breaking_change_is_named_and_an_addition_is_none(change, named):
    old, new = (json.loads(surface.SCHEMA.read_text()) for _ in range(2))
    change(new)
    found = "\n".join(surface.breaks(surface.api(old), surface.api(new)))
    assert named in found if named else not found


def test_a_removed_flag_is_named():
    old, new = (json.loads(surface.PROGRAM.read_text()) for _ in range(2))
    del new["command serve"]["parts"]["--port"]
    assert list(surface.breaks(old, new)) == ["command serve > --port is gone"]
