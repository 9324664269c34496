"""Entries once they are embedded: found, matched and shown, but never counted."""

import csv
import io
import json

import pytest
from django.urls import reverse

from core.jobs import runner
from harmtrace.demo.catalogue import add_entries
from incidents.catalogue import filters, matching
from incidents.engine.encoding.reader import Reader
from incidents.models import Incident, Report
from incidents.models.catalogue import CatalogueEntry
from incidents.publishing import services as publishing
from tests import build
from tests.incidents.catalogue.samples import (
    AIAAIC,
    AIID,
    DUPLICATES,
    PAGE,
    avid,
    avid_file,
    entry,
    saved,
)


def titles(client, **query):
    return [found["title"] for found in client.get("/api/v1/catalogue/", query).json()["results"]]


def test_entries_are_matched_by_reference_link_and_meaning(take, client):
    cites = avid("AVID-1", "A robot fell", ["https://incidentdatabase.ai/cite/9"])
    take(json.dumps([cites, avid("AVID-2", "Made up", [f"{PAGE}/?utm_source=x"]), avid()]))
    for rows in (AIAAIC, DUPLICATES):
        take(saved(rows))
    take(saved(AIID), wait=True)
    matched = CatalogueEntry.objects.exclude(same_as=None)
    assert set(matched.values_list("source_id", "same_as__source_id", "match_basis")) == {
        ("AVID-1", "2", "reference"),  # 9 is a duplicate of 3, and 3 of 2
        ("AVID-2", "1", "link"),
        ("AIAAIC0002", "1", "meaning"),
    }
    assert "judged by a model" in client.get("/catalogue/aiid/1/").text
    assert client.get("/catalogue/aiid/9/").url == "/catalogue/aiid/2/"


def test_the_same_words_years_apart_are_two_events(take):
    take(saved(AIID))
    take(f"AIAAIC ID,Headline,Occurred\nAIAAIC1,{AIID[2][-1]},2016\n", wait=True)
    assert entry("AIAAIC1").same_as is None


def test_anyone_searches_by_words_or_meaning_and_sees_the_credit(take, client, monkeypatch):
    take(saved(AIID), wait=True)
    assert titles(client, q='CAFE "robot waiter"') == [AIID[2][-1]]
    assert titles(client, q="estafa con voz falsa") == []
    assert titles(client, q="estafa con voz falsa", by="meaning")[0] == AIID[3][-1]
    assert titles(client, organisation="fablelabs", year=2023) == [AIID[1][-1]]
    assert titles(client, domain=4) == [AIID[3][-1]]  # suggested, since no file classified it
    page = client.get("/catalogue/", {"q": "a machine hurt a kid", "by": "meaning"})
    assert page.context["page"][0] == entry("2")
    assert "CC BY-SA 4.0" in page.text
    assert "vector" not in client.get(f"/api/v1/catalogue/{entry('1').pk}/").json()
    monkeypatch.setattr(filters, "MEANING_RATE", (0, "minute"))
    assert "results are by words" in client.get("/catalogue/?q=robot&by=meaning").text


@pytest.mark.parametrize("query", ["q=%00", "year=1e400", "domain=x&by=y", "organisation=%00"])
def test_a_bad_filter_is_named(take, client, query):
    take(avid_file())
    assert "was left out" in client.get(f"/catalogue/?{query}").text
    for path in ("/api/v1/catalogue/", "/catalogue/export.csv"):
        assert client.get(f"{path}?{query}").status_code == 400


def test_an_entrys_text_stays_text_in_a_page_and_a_spreadsheet(take, client):
    take(json.dumps([avid("AVID-1", "=1+1"), avid("AVID-2", "céleri <script>")]))
    assert "céleri &lt;script&gt;" in client.get("/catalogue/avid/AVID-2/").text
    content = client.get("/catalogue/export.csv").getvalue()
    assert content.startswith(b"\xef\xbb\xbf")
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert {(row["title"], row["licence"]) for row in rows} == {
        ("'=1+1", "MIT"),
        ("céleri <script>", "MIT"),
    }


def test_a_failing_encoder_loses_nothing_and_holds_up_no_other_entry(take, client, monkeypatch):
    encode = Reader.encode

    def failing(self, texts):
        if any("Robot" in text for text in texts):
            raise ValueError("Out of memory")
        return encode(self, texts)

    with monkeypatch.context() as broken:
        broken.setattr(Reader, "encode", failing)
        assert take(saved(AIID), wait=True) == "3 added, 0 updated, 0 unchanged, 0 rejected"
    assert "not all are embedded yet" in take.said
    assert list(CatalogueEntry.objects.filter(vector=None)) == [entry("2")]
    assert titles(client, q="robot") == [AIID[2][-1]]
    take(saved(AIID), wait=True)
    assert entry("2").vector


def test_changed_words_are_embedded_again(take):
    take(avid_file(), wait=True)
    before = bytes(entry("AVID-2024-R0901").vector)
    take(avid_file(title="Model leaks its training data"), wait=True)
    assert bytes(entry("AVID-2024-R0901").vector) != before


def test_what_the_public_sees_beside_an_incident_comes_from_its_published_words(
    deployment, team, browse, client
):
    add_entries()
    told = "It gave me the adult dose of medicine for my child, a dangerous overdose."
    incident = build.incident(build.report(deployment, told))
    summary = "The assistant leaked other customers' names, addresses and private records."
    publishing.publish(actor=team, incident=incident, title="Records shown", summary=summary)
    build.settle(deployment)
    runner.drain(["settling"])
    assert "adult doses for children" in browse(team).get(incident.get_absolute_url()).text
    researcher = browse(build.person("researcher", is_researcher=True))
    for seen in (
        client.get(f"/api/v1/catalogue/like/{incident.pk}/"),
        client.get(reverse("published_incident", args=[incident.pk])),
        researcher.get(incident.get_absolute_url()),
    ):
        assert "showed customers each other" in seen.text
        assert "adult doses" not in seen.text


def test_an_entry_is_suggested_the_domain_of_its_themes(take):
    rows = [
        [1, "Chatbot leaked customers' private conversations and card numbers to other users"],
        [2, "Chatbot invented court cases and cited sources that do not exist"],
    ]
    take(saved([["incident_id", "title"], *rows]), wait=True)
    suggested = CatalogueEntry.objects.order_by("title").values_list("suggested_domain", flat=True)
    assert list(suggested) == [3, 2]


def test_entries_that_name_a_deployer_change_no_count_queue_or_scorecard(
    take, deployment, team, browse
):
    page = browse(team)
    build.incident(build.report(deployment))
    paths = ["/api/v1/dashboard/", "/api/v1/incidents/", "/api/v1/reports/"]
    paths.append("/api/v1/scorecards/acme/")

    def figures():
        responses = [page.get(path) for path in paths]
        assert {response.status_code for response in responses} == {200}
        return [response.json() | {"counted_at": None} for response in responses]

    before = figures()
    take("AIAAIC ID,Headline,Deployer,Developer\nAIAAIC1,Helper lies,ACME Inc.,Acme\n")
    matching.match()
    assert figures() == before
    assert (Report.objects.count(), Incident.objects.count()) == (1, 1)
    assert "Helper lies" in page.get(build.organisation("Acme").get_absolute_url()).text


def test_an_empty_catalogue_tells_the_operator_where_to_get_the_files(operator, browse, client):
    assert "import the public catalogues" in browse(operator).get(reverse("inbox")).text
    page = browse(operator).get("/catalogue/").text
    assert "incidentdatabase.ai/research/snapshots" in page
    assert "/imports/new/catalogue/" in page
    assert "/imports/" not in client.get("/catalogue/").text


def test_a_word_is_found_as_it_is_written_and_without_its_strokes(take, client):
    title = "A robot in Łódź ignored Søren’s 2019–2020 ‘pause’"
    take(f"AIAAIC ID,Headline,Occurred\nAIAAIC1,{title},2020\n")
    for query in (title, "lodz soren's 2019-2020 'pause'"):
        assert titles(client, q=query) == [title]
