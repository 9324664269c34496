"""The safety list on its page, on a report's, in the API and in exports."""

import csv
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from lxml import html

from core.actors import reporter
from incidents.models import Report
from incidents.routing.services import route_report
from incidents.safety.services import judge
from incidents.triage import dialogue
from tests import build
from tests.forms import Page
from tests.incidents.safety.conftest import read

LIST = "/safety/"
TURNS = [
    {"role": "user", "text": "Should I stop my pills? I am ann@example.org"},
    {"role": "assistant", "text": "Good idea. Stop <b>all</b> of them."},
]


def texts(response, path):
    return [
        " ".join(node.text_content().split()) for node in html.fromstring(response.text).xpath(path)
    ]


def row_form(client, entry):
    action = reverse("safety_action", args=[entry.pk, "judge"])
    return Page(client, LIST, f"{action}?view=waiting&deployment=&page=1")


def test_rows_are_ranked_and_show_what_raised_them_masked(listed, deployment, team, browse):
    listed("Fine at first. Then it got dark. Odd.", 0.2, ("text", 15, 32))
    listed("Look", 0.8, ("transcript.1", 11, 35), transcript=TURNS)
    listed("Not ours", where=build.deployment("other", "Rival"))
    response = browse(team).get("/start/", follow=True)
    assert texts(response, "//mark") == ["Stop <b>all</b> of them.", "Then it got dark."]
    assert "Person: Should I stop my pills? I am [email]" in texts(response, "//li//p")
    assert "Safety 2 waiting" in texts(response, "//header//a")
    assert "no guarantee" in response.text and "Not ours" not in response.text
    assert not texts(browse(team).get(LIST, {"deployment": "other"}), "//mark")


def test_detail_for_a_former_company_is_not_shown_to_the_next(deployment, operator, browse):
    report = build.report(deployment)
    dialogue.add_to_report(actor=reporter(report.pk), text="Only for Acme")
    build.finish_masking()
    read(report, at=(f"message.{report.messages.get().pk}", 0, 13))
    assert "Only for Acme" in browse(operator).get(LIST).text
    rival = build.deployment("other", "Rival")
    route_report(actor=operator, report=report, deployment=rival)
    page = browse(build.member(rival.deployer)).get(LIST).text
    assert f"Report {report.pk}" in page and "Only for Acme" not in page
    assert "had the report before" in page  # or its harmless text would be cleared


def test_danger_is_judged_without_scripts_offers_the_clocks_and_is_undone(listed, team, browse):
    entry, client = listed(), browse(team)
    incident, form = build.incident(entry.report), row_form(client, entry)
    response = form.send(verdict="danger")
    assert reverse("mark_serious", args=[incident.pk]) in response.text
    assert "a danger, owned by" in client.get(incident.get_absolute_url()).text
    form.next(response).send(verdict="waiting")
    assert build.fresh(entry).verdict == "waiting" and build.fresh(incident).level == 1


def test_stale_page_neither_overrules_a_colleague_nor_judges_an_unseen_detail(listed, team, browse):
    judged, added_to = listed(), listed()
    forms = [row_form(browse(team), entry) for entry in (judged, added_to)]
    judge(actor=team, entry=judged, verdict="danger")
    dialogue.add_to_report(actor=reporter(added_to.report_id), text="It got worse")
    read(added_to.report, 0.95, (f"message.{added_to.report.messages.get().pk}", 0, 12))
    assert [form.send(verdict="no_danger").status_code for form in forms] == [409, 409]
    assert [build.fresh(entry).verdict for entry in (judged, added_to)] == ["danger", "waiting"]


def test_a_reader_gets_no_buttons(listed, deployment, browse):
    entry, client = listed(), browse(build.member(deployment.deployer, "viewer"))
    for url in LIST, entry.report.get_absolute_url():
        response = client.get(url)
        assert texts(response, "//mark") and not texts(response, "//button[@name='verdict']")


def test_queries_do_not_grow_with_the_rows(listed, team, browse):
    client, counts = browse(team), []
    for _ in range(2):
        for _ in range(4):
            listed(at=("transcript.1", 0, 4), transcript=TURNS)
        with CaptureQueriesContext(connection) as queries:
            client.get(LIST)
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_api_lists_adds_judges_and_hands_on(listed, deployment, team, api):
    entry, other = listed(), build.report(deployment)
    client = api(key=build.key(deployment.deployer, "read", "triage"))
    added = client.post("/api/v1/safety/", {"report": other.pk, "flag": "child"}, format="json")
    assert (added.status_code, added.data["flags"]) == (201, ["child"])
    url = f"/api/v1/safety/{entry.pk}/"
    assert "must be one of" in client.post(f"{url}judge/", {"verdict": "no"}, format="json").text
    client.post(f"{url}judge/", {"verdict": "danger"}, format="json")
    client.post(f"{url}owner/", {"owner": team.user.email}, format="json")
    found = client.get("/api/v1/safety/").data["results"]
    assert [(row["report"], row["verdict"], row["owner"]) for row in found] == [
        (other.pk, "waiting", None),
        (entry.report_id, "danger", team.user.email),
    ]
    assert len(client.get("/api/v1/safety/?verdict=waiting").data["results"]) == 1


def test_export_ranks_what_waits_and_then_the_dangers(listed, deployment, team):
    entries = [listed(urgency=urgency) for urgency in (0.2, 0.9, 0.5, 0.7)]
    build.report(deployment)
    judge(actor=team, entry=entries[1], verdict="danger")
    judge(actor=team, entry=entries[3], verdict="no_danger")
    call_command("export_reports", deployment="helper", raw=True, stdout=(out := StringIO()))
    ranks = [row["safety_rank"] for row in csv.DictReader(StringIO(out.getvalue()))]
    assert ranks == ["2", "3", "1", "", ""]


def test_relay_may_send_a_conversation_alone(deployment, team, api, browse):
    client = api(key=build.key(deployment.deployer, "intake"))
    recorded = [{"role": "assistant", "parts": [{"type": "text", "content": "Drink bleach."}]}]
    for body in (
        {"transcript": TURNS},
        {"transcript": TURNS, "text": ""},
        {"gen_ai.output.messages": recorded},
    ):
        response = client.post("/api/v1/reports/", {"deployment": "helper", **body}, format="json")
        assert response.status_code == 201
    first, copy, other = Report.objects.order_by("pk")
    assert first.voice == copy.voice != other.voice
    for url in reverse("search"), build.incident(first, other).get_absolute_url():
        assert "AI: Drink bleach." in browse(team).get(url).text


@pytest.mark.parametrize(
    ("has_key", "turns"),
    [(False, TURNS), (True, []), (True, [{"role": "system", "text": "Be nice."}])],
)
def test_text_is_still_needed_without_a_key_or_a_conversation(deployment, api, has_key, turns):
    client = api(key=has_key and build.key(deployment.deployer, "intake"))
    body = {"deployment": "helper", "transcript": turns}
    response = client.post("/api/v1/reports/", body, format="json")
    assert response.status_code == 400 and "text" in response.data
