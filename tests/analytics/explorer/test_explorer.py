import csv
import io
import re
from datetime import date

import pytest
from django.test import Client

from analytics.explorer.answers import VIEWS
from core.actors import COMMAND
from incidents.catalogue.items import Item
from incidents.catalogue.services import import_catalogue
from incidents.fixes import services as fixes
from incidents.models.catalogue import CatalogueEntry
from tests import build


@pytest.fixture
def ask(history, researcher, browse):
    client = browse(researcher)

    def rows(view, client=client, **asked):
        response = client.get(f"/api/v1/explore/{view}/", asked)
        assert response.status_code == 200, response.json()
        return [list(row.values()) for row in response.json()["rows"]]

    rows.client = client
    return rows


def test_each_filter_narrows_the_incidents(ask):
    for asked, months in [
        ({}, {1: 1, 2: 2, 3: 1}),
        ({"since": "2025-02-09", "until": "2025-02-09"}, {2: 2}),
        ({"source": "first_hand", "sector": "housing"}, {2: 1, 3: 1}),
        ({"source": "imported"}, {}),
        ({"source": "catalogues"}, {}),
        ({"deployer": "ACME, Inc."}, {1: 1, 2: 1}),
        ({"provider": "basis"}, {1: 1, 2: 2, 3: 1}),
        ({"provider": "lets"}, {2: 1, 3: 1}),
        ({"family": "Sift/Tuned"}, {1: 1, 2: 1}),
        ({"harm": "2"}, {2: 1}),
        ({"level": "decision"}, {1: 1, 2: 1}),
        ({"severity": "3"}, {2: 1}),
        ({"state": "new"}, {3: 1}),
        ({"classified": "source"}, {1: 1, 2: 2}),
    ]:
        assert {int(row[0][5:]): row[2] for row in ask("trends", **asked)} == months, asked


def test_copies_count_once_and_quarantined_reports_not_at_all(ask, history):
    first = history[0]
    build.join(first.incident, build.report(first.deployment, first.text))
    build.report(first.deployment, "https://example.org " * 12)
    assert sum(row[3] for row in ask("trends")) == 4


def test_harms_are_counted_up_the_lineage(ask):
    assert ask("harms", rows="developer")[:2] == [["basis", 2, 1, 1, 4], ["lets", 1, 0, 1, 2]]
    assert ask("harms", rows="family", columns="sector") == [["basis/one", 2, 2, 4]]


def test_the_loop_counts_what_is_still_open(ask):
    assert [row[1] for row in ask("funnel")] == [4, 3, 2, 2, 1, 1]
    first = {step: (days, share) for step, days, share, *_ in reversed(ask("times"))}
    assert first == {"answer": (2, 0.75), "fix": (10, 0.3333), "verify": (15, 0.3333)}


def test_a_failed_fix_stays_failed_when_it_is_replaced_or_rolled_back(ask, history):
    disputed = build.fresh(history[1].incident)
    fixes.roll_back_fix(actor=COMMAND, fix=disputed.fix)
    build.fix(disputed)
    assert [row[:3] for row in ask("fixes")] == [
        ["held", 1, 0.5],
        ["failed", 1, 0.5],
        ["no_evidence", 0, 0],
        ["too_early", 1, None],
    ]


def test_a_filter_does_not_shorten_a_wait(ask, history):
    with build.days_ago(5):
        late = build.report(history[0].deployment, reach="community")
        build.join(build.fresh(history[0].incident), late)
    assert ask("times", level="community")[0][:3] == ["answer", 2, 1]


def test_words_are_sought_only_in_masked_text_that_the_viewer_may_read(ask):
    assert len(ask("list", q="CÉLERI")) == 2
    assert ask("list", q="lets") == ask("list", q="900111") == []


def test_each_count_leads_to_the_incidents_that_it_counts(ask):
    asked = {"rows": "developer", "since": "2025-02-01"}
    [chart] = ask.client.get("/explore/harms/", asked).context["answer"].figure["data"]
    for counts, links in zip(chart["z"], chart["customdata"], strict=True):
        assert [len(ask.client.get(link).context["answer"].rows) for link in links] == counts
    assert chart["z"][0] == [1, 1, 1]
    assert "Titlewords" not in str(ask("list"))


def test_trends_split_by_sector(ask):
    assert ask("trends", period="year", split="sector") == [
        ["2025", "Housing", 2],
        ["2025", "Hiring and work", 2],
    ]


def test_the_public_cannot_ask_for_maps_without_end(site, monkeypatch):
    monkeypatch.setattr("analytics.explorer.views.MAP_RATE", (1, "day"))
    paths = ("/explore/map/", "/explore/map.csv", "/api/v1/explore/map/")
    assert [Client().get(path).status_code for path in paths] == [200, 429, 429]


def test_the_map_places_only_text_that_the_viewer_may_read(ask, history, operator, browse):
    build.group()
    placed = ask("map")
    assert {row[-1] for row in placed} == {r.incident.get_absolute_url() for r in history[:2]}
    assert "Titlewords" not in str(placed)
    assert len(ask("map", browse(operator))) == 4


def test_others_explore_only_what_is_theirs(ask, history, browse):
    assert ask("trends", Client()) == ask("funnel", Client()) == []
    acme = browse(build.member(history[0].deployment.deployer))
    assert [row[0] for row in ask("harms", acme, rows="deployer")] == ["Acme"]


def test_every_view_has_a_page_and_a_csv_that_match_its_api_call(ask):
    for view in set(VIEWS) - {"map"}:
        wanted = ask(view, rows="deployer")
        page = ask.client.get(f"/explore/{view}/", {"rows": "deployer"}).text
        assert page.count("<tr>") == len(wanted) + 1
        link = re.search(r'href="([^"]+)">Download CSV', page)[1]
        text = ask.client.get(link).getvalue().decode("utf-8-sig")
        _, *rows = csv.reader(io.StringIO(text))
        spelt = [["" if x is None else str(x).replace("=R", "'=R") for x in row] for row in wanted]
        assert rows == spelt


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"deployer": "Nobody"}, "No organisation is called"),
        ({"family": "a\0"}, "Null characters"),
        ({"since": "2025-02-01", "until": "2025-01-01"}, "ends before it starts"),
        ({"harm": "99"}, "valid choice"),
    ],
)
def test_a_bad_filter_is_named(site, asked, cause):
    for path in ("/explore/harms/", "/explore/harms.csv", "/api/v1/explore/harms/"):
        response = Client().get(path, asked)
        assert (response.status_code, cause in response.text) == (400, True), path


def test_anyone_explores_the_catalogues_where_one_event_counts_once(ask):
    def item(source, name, **fields):
        return Item(1, source, name, {"title": name, "developer_names": ["Basis, Inc."], **fields})

    items = [
        item("aiid", "1", year=2024, occurred_on=date(2024, 5, 1), domain=2),
        item("aiaaic", "same", year=2024, systems=["Wick 2"], sectors=["Health"]),
        item("aiaaic", "other", year=2019, systems=["wick-2"]),
    ]
    import_catalogue(actor=COMMAND, items=items, on_rejected=pytest.fail)
    first = CatalogueEntry.objects.get(source="aiid")
    CatalogueEntry.objects.filter(source_id="same").update(same_as=first)

    def years(**asked):
        return [(row[0], row[2]) for row in ask("trends", Client(), period="year", **asked)]

    assert (
        years() == years(source="aiaaic") == years(provider="basis") == [("2024", 1), ("2019", 1)]
    )
    assert years(since="2019-06-01", until="2024-04-30") == [("2019", 1)]
    assert years(sector="health") == years(q="SAME") == [("2024", 1)]
    assert ask("harms", Client()) == [["Wick 2", 1, 1, 2]]
    assert years(since="2020-01-01", harm="2") == [("2024", 1)]
    assert years(state="new") == years(source="site") == []
    assert ask("harms", rows="developer")[0] == ["basis", 2, 2, 2, 6]
    assert ask("funnel")[0][:2] == ["Reported", 4]
