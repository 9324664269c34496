"""Paging and filtering, which all of the API's lists share."""

import re
from datetime import date

import pytest
from django.db.models import F
from django.urls import resolve
from rest_framework.request import Request
from rest_framework.test import APIRequestFactory

from core.web.paging import Pagination
from core.web.parameters import _declared
from incidents.models import Report
from tests import build
from tests.release import surface


@pytest.fixture
def client(deployment, api):
    return api(key=build.key(deployment.deployer, "read", "triage"))


@pytest.mark.parametrize("sort", ["", "size", "latest"])
def test_a_script_that_dismisses_as_it_follows_next_skips_nothing(deployment, client, sort):
    made = [build.incident(build.report(deployment, severity=1 + n % 3)).pk for n in range(7)]
    address, seen = f"/api/v1/incidents/?state=new&page_size=2&sort={sort}", []
    while address:
        page = client.get(address).json()
        assert (page["previous"] is None) == (not seen)
        for item in page["results"]:
            seen.append(item["id"])
            given = {"reason": "not_ai_harm"}
            assert client.post(f"/api/v1/incidents/{item['id']}/dismiss/", given).status_code == 200
        address = page["next"]
    assert sorted(seen) == made


def test_page_goes_on_working_and_a_cursor_opens_only_its_own_list(deployment, client):
    ids = [build.report(deployment).pk for _ in range(5)][::-1]
    second = client.get("/api/v1/reports/?page=2&page_size=2").json()
    assert ([item["id"] for item in second["results"]], second["count"]) == (ids[2:4], 5)
    assert [item["id"] for item in client.get(second["previous"]).json()["results"]] == ids[:2]
    third = client.get(second["next"]).json()
    assert ([item["id"] for item in third["results"]], third["next"]) == (ids[4:], None)
    assert "cursor" in client.get(second["next"].replace("reports", "fixes")).json()


def follow(items, visit=lambda item: None):
    address, seen = "/?page_size=2", []
    while address:
        pages = Pagination()
        for item in pages.paginate_queryset(items, Request(APIRequestFactory().get(address))):
            seen.append(item)
            visit(item)
        address = pages.get_next_link()
    return seen


@pytest.mark.parametrize(
    "order",
    [
        "occurred_on",
        "-occurred_on",
        F("occurred_on").desc(nulls_last=True),
        F("occurred_on").asc(nulls_first=True),
        "-received_at",
    ],
    ids=str,
)
def test_cursors_pass_through_ties_and_missing_values(deployment, order):
    for day in (None, 3, 3, None, 1, 3, None):
        build.report(deployment, occurred_on=day and date(2026, 1, day))
    assert follow(Report.objects.order_by(order)) == list(Report.objects.order_by(order, "pk"))


def test_a_computed_list_that_shrinks_skips_nothing():
    items = list(range(7))
    assert follow(items, items.remove) == list(range(7))


@pytest.mark.parametrize(
    ("address", "named"),
    [
        ("reports/?deploymnet=helper", "“deploymnet”. This route takes: channel, cursor, deploy"),
        ("incidents/?severity=4", "“severity”"),
        ("corrections/?deployment=helper", "“deployment”"),
        ("dashboard/?product=helper", "“product”"),
        ("explore/trends/?colour=red", "“colour”"),
        ("fixes/?is_planned=maybe", "true, false"),
        ("reports/?deployment=helper&deployment=other", "Give this once"),
    ],
)
def test_a_filter_that_would_be_ignored_is_refused(client, address, named):
    answer = client.get(f"/api/v1/{address}")
    assert answer.status_code == 400 and named in answer.text


def test_every_route_takes_just_the_parameters_that_the_reference_gives_it():
    for path, operations in surface.schema()["paths"].items():
        if "get" in operations:
            given = operations["get"].get("parameters", [])
            wanted = {item["name"]: item["schema"] for item in given if item["in"] == "query"}
            view = resolve(re.sub(r"\{.*?\}", "1", path)).func
            assert _declared(view).keys() == wanted.keys(), path
