"""Concentration by root model."""

import csv
import io
from datetime import timedelta

import pytest

from core import clock
from core.actors import COMMAND
from supplychain.landscape import concentration, diagram
from supplychain.lineage import ai_models as registry
from supplychain.lineage.selectors import ai_models
from supplychain.registry import deployments, releases
from tests import build


def deploy(slug, sector, *models):
    made = deployments.add_deployment(
        actor=COMMAND, slug=slug, deployer=build.organisation(), sector=sector
    )
    if models:
        releases.record_release(actor=COMMAND, deployment=made, models=models)
    return made


@pytest.fixture
def market(site):
    registry.add_model(actor=COMMAND, name="x/tuned", parents=[("a/base", "finetune")])
    registry.add_model(
        actor=COMMAND, name="x/merged", parents=[("x/tuned", "merge"), ("b/base", "merge")]
    )
    deploy("sift", "hiring", "x/tuned")
    deploy("rank", "hiring", "x/merged", "a/base")
    deploy("blank", "hiring")
    deploy("nurse", "health", "b/base")
    deploy("desk", "")
    return deploy("lend", "credit", "a/base")


def test_a_deployment_is_divided_evenly_among_its_distinct_roots(market, api):
    found = api().get("/api/v1/concentration/").json()
    hiring = found["sectors"][0]
    assert (hiring["sector"], hiring["in_use"], hiring["with_known_model"]) == ("hiring", 3, 2)
    shares = [(row["root_model"], row["deployments"], row["share"]) for row in hiring["shares"]]
    assert shares == [("a/base", 2, 0.75), ("b/base", 1, 0.25)]
    assert hiring["herfindahl"] == pytest.approx(0.625)
    assert found["sectors"][-1]["herfindahl"] is None
    assert (found["listed"], found["no_known_model"]) == (6, 2)
    assert found["flags"] == [{"root_model": "a/base", "sectors": ["hiring", "credit"]}]


def test_only_the_live_release_counts(market):
    tomorrow = clock.today() + timedelta(days=1)
    releases.record_release(
        actor=COMMAND, deployment=market, version="2", models=["c/base"], starts_on=tomorrow
    )
    assert concentration.landscape().flags
    with build.days_ago(-1):
        assert not concentration.landscape().flags


def test_the_page_and_its_file_agree_in_few_queries(market, client, django_assert_max_num_queries):
    with django_assert_max_num_queries(10):
        page = client.get("/supply-chain/").text
    assert "with no known model (33.3%)" in page and "hiring (2 of 2 known) and credit" in page
    text = client.get("/supply-chain.csv").getvalue().decode("utf-8-sig")
    rows = [row for row in csv.DictReader(io.StringIO(text)) if row["sector"] == "all"]
    assert [(row["root_model"], row["share"]) for row in rows] == [
        ("a/base", "0.625"),
        ("b/base", "0.375"),
    ]


def test_the_diagram_keeps_every_deployment_and_shows_names_as_text(site, monkeypatch):
    monkeypatch.setattr(diagram, "MAX_ROOTS", 1)
    for n, model in enumerate(["a/<b>big", "a/<b>big", "b/small", "c/small"]):
        deploy(f"d{n}", "hiring", model)
    [trace] = diagram.sankey(concentration.landscape())["data"]
    names, links = trace["node"]["label"], trace["link"]
    flows = zip(links["source"], links["target"], links["value"], strict=True)
    assert {names[a]: value for a, b, value in flows if names[b] == "Hiring and work"} == {
        "a/&lt;b&gt;big": 2,
        "Other models": 2,
    }


def test_pages_tell_the_live_release_from_past_and_planned_ones(site, client):
    moved, today = deploy("moved", "hiring", "a/old"), clock.today()
    for version, model, days in ("2", "x/tuned", -1), ("3", "c/next", 5):
        starts_on = today + timedelta(days=days)
        releases.record_release(
            actor=COMMAND, deployment=moved, version=version, models=[model], starts_on=starts_on
        )
    registry.add_model(actor=COMMAND, name="x/tuned", parents=[("b/base", "finetune")])
    pages = {model.name: client.get(model.get_absolute_url()).text for model in ai_models()}
    running = {name for name, page in pages.items() if "Runs it now, in version 2" in page}
    assert running == {"x/tuned", "b/base"}
    assert "Does not run it now" in pages["a/old"] and "Does not run it now" in pages["c/next"]
    assert "What Moved 2 is built on" in client.get("/products/moved/").text


def test_an_empty_registry_says_what_is_missing(site, client):
    assert "No deployment in use has a known model" in client.get("/supply-chain/").text
