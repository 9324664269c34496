"""The trust team's pages and API."""

import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import clock
from core.actors import reporter
from core.errors import Conflict, Forbidden
from incidents.fixes import verdicts
from incidents.publishing import services as publishing
from incidents.states import TRANSITIONS, State
from incidents.triage import services as triage
from tests import build


@pytest.fixture
def incidents(deployment):
    return [
        build.incident(build.report(deployment, f"Problem {name}"))
        for name in ("one", "two", "six")
    ]


@pytest.fixture
def desk(team, browse):
    return browse(team)


def listed(desk, query=""):
    return list(desk.get(f"/queue/?{query}").context["page"])


def bulk(desk, do, *incidents):
    return desk.post(
        "/queue/bulk/?q=problem", {"do": do, "incidents": [item.pk for item in incidents]}
    )


def test_the_queue_goes_by_priority_and_its_filters_live_in_the_address(incidents, desk, team):
    one, two, six = incidents
    assert bulk(desk, "severity:4", six).url == "/queue/?q=problem"
    bulk(desk, "severity:2", one)
    bulk(desk, f"assign:{team.user.pk}", one, two)
    assert listed(desk) == [six, one, two]
    build.join(two, build.report(two.deployment))
    assert listed(desk, "sort=size") == [two, one, six]
    assert listed(desk, "level=2") == [six, one]
    assert listed(desk, "assignee=me&q=TWO&state=&deployment=") == [two]
    assert listed(desk, "assignee=none&deployment=helper") == [six]
    assert listed(desk, f"q=%23{two.pk}")[0] == two
    assert listed(desk, "state=new") == []
    assert "Select a valid choice" in desk.get("/queue/?state=nonsense&page=x").text


def test_a_dismissal_needs_a_reason_and_not_from_ai_is_counted_apart(incidents, desk):
    one, two, _ = incidents
    for given in ({}, {"reason": "other"}):
        assert desk.post(f"/incidents/{one.pk}/dismiss/", given).context["form"].errors
    bulk(desk, "dismiss:not_ai_harm", one)
    bulk(desk, "dismiss:intended", two)
    assert (listed(desk, "view=not_ai"), listed(desk, "view=dismissed")) == ([one], [two])
    counts = {bar.name: bar.count for bar in desk.get("/dashboard/").context["board"].by_state}
    assert (counts["Dismissed"], counts["Not from AI"]) == (1, 1)


def test_a_bulk_decision_is_for_all_or_for_none(incidents, desk):
    build.fix(incidents[1])
    bulk(desk, "dismiss:intended", *incidents)
    assert [build.fresh(item).state for item in incidents] == ["new", "fix_landed", "new"]
    bulk(desk, "merge", *incidents)
    assert [item.report_count for item in listed(desk, "view=all")] == [3]


def test_one_fix_covers_several_incidents(incidents, desk):
    form = bulk(desk, "fix", *incidents).url
    others = desk.get(form).context["form"]["incidents"].value()
    given = {
        "description": "A filter",
        "kind": "guardrail",
        "due_on": "2020-01-01",
        "incidents": others,
    }
    assert "not a web address" in desk.post(form, given | {"links": "javascript:alert(1)"}).text
    desk.post(form, given | {"links": "https://example.org/1"})
    assert "fix overdue" in desk.get("/queue/").text
    desk.post(f"/incidents/{incidents[0].pk}/land/")
    assert {build.fresh(item).state for item in incidents} == {"fix_landed"}


def test_no_one_can_set_a_verdict_by_hand_and_every_state_has_its_rules(incidents, team):
    assert set(TRANSITIONS) == set(State)
    build.fix(incidents[0])
    with pytest.raises(Conflict, match="cannot become"):
        triage.dismiss(actor=team, incident=incidents[0], reason="intended")
    with pytest.raises(TypeError):
        triage.triage(actor=team, incident=incidents[0], state="verified")


def test_the_api_walks_the_loop_and_the_timeline_tells_it(deployment, api, team):
    report = build.report(deployment)
    url = f"/api/v1/incidents/{build.incident(report).pk}/"
    client = api(key=build.key(deployment.deployer, "read", "triage"))
    triaged = client.patch(url, {"severity": 3, "assignee": team.user.email}).json()
    assert (triaged["state"], triaged["level"], triaged["assignee"]) == (
        "triaged",
        3,
        team.user.email,
    )
    assert client.patch(url, {"assignee": "stranger@example.org"}).status_code == 400
    client.post(f"{url}note/", {"text": "Seen before"})
    fix = client.post(
        "/api/v1/fixes/", {"incidents": [triaged["id"]], "kind": "prompt", "description": "x"}
    )
    assert client.post(f"/api/v1/fixes/{fix.json()['id']}/land/").json()["landed_at"]
    assert (
        api(receipt=report.receipt)
        .post("/api/v1/receipt/answer/", {"worked": True})
        .json()["state"]
        == "verified"
    )
    assert client.get(url).json()["verdict"]["confirmed"] == 1
    assert [item["kind"] for item in client.get(f"{url}timeline/").json()] == [
        "correction.split",
        "incident.triaged",
        "note.internal",
        "fix.recorded",
        "fix.landed",
        "fix.answered",
        "incident.verified",
    ]
    assert client.get("/api/v1/incidents/?state=verified&deployment=helper").json()["count"] == 1


def test_the_api_merges_splits_moves_and_undoes(incidents, deployment, api):
    client = api(key=build.key(deployment.deployer, "read", "triage"))
    one, two, six = incidents
    moved = [two.reports.get().pk]
    merge = client.post(f"/api/v1/incidents/{one.pk}/merge/", {"incidents": [two.pk]}).json()
    split = client.post(f"/api/v1/incidents/{one.pk}/split/", {"reports": moved}).json()
    move = client.post(f"/api/v1/incidents/{six.pk}/move/", {"reports": moved}).json()
    assert client.post(f"/api/v1/corrections/{merge['id']}/undo/").status_code == 409
    for correction in move, split, merge:
        assert client.post(f"/api/v1/corrections/{correction['id']}/undo/").json()["undone_at"]
    page = client.get(f"/api/v1/reports/?incident={two.pk}&page_size=1").json()
    assert [report["id"] for report in page["results"]] == moved


def test_a_public_answer_shows_who_answered_when_and_that_they_are_verified(
    incidents, team, operator, desk, client, api
):
    """Case 4."""
    incident = incidents[0]
    publishing.publish(actor=operator, incident=incident, title="=Wrong doses", summary="It errs.")
    with pytest.raises(Forbidden):
        publishing.unpublish(actor=team, incident=incident)
    with pytest.raises(Forbidden):
        publishing.answer_publicly(
            actor=operator, incident=incident, answer="Sorry", answered_by="Me"
        )
    desk.post(
        f"/incidents/{incident.pk}/answer/",
        {"answer": "We dispute it.", "answered_by": "Safety lead"},
    )
    today = clock.today()
    page = client.get(f"/published/{incident.pk}/").text
    assert all(
        part in page for part in ("Safety lead", f"{today.day} {today:%b %Y}", "Verified member")
    )
    [row] = csv.DictReader(io.StringIO(client.get("/published.csv").getvalue().decode()))
    assert (row["answered_by"], row["answered_at"], row["answer_verified"]) == (
        "Safety lead",
        str(today),
        "yes",
    )
    assert row["title"] == "'=Wrong doses"
    assert api().get(f"/api/v1/published/{incident.pk}/").json()["answer_verified"] is True


def test_published_incidents_are_listed_by_deployment_and_by_any_ancestor_model(
    incidents, team, client
):
    publishing.publish(actor=team, incident=incidents[0], title="Wrong doses", summary="It errs.")
    other = build.deployment("other", "Other", "other/tuned", "else/base")
    base = incidents[0].reports.get().release.ai_models.get().parent_links.get().parent
    for path in (
        "/published/?deployment=helper",
        "/published/?model=basis/one",
        "/products/helper/",
        base.get_absolute_url(),
    ):
        assert "Wrong doses" in client.get(path).text
    for path in (
        "/published/?deployment=other",
        "/published/?model=else/base",
        other.get_absolute_url(),
    ):
        assert "Wrong doses" not in client.get(path).text


def test_the_operator_sees_what_a_team_has_left_unanswered(deployment, team, operator, browse):
    with build.days_ago(8):
        late, answered, failed = (build.incident(build.report(deployment)) for _ in range(3))
        build.fix(failed)
        verdicts.answer_fix(actor=reporter(failed.reports.get().pk), worked=False)
    build.incident(build.report(deployment))
    triage.triage(actor=team, incident=answered, severity=1)
    assert list(browse(operator).get("/inbox/").context["inbox"].overdue) == [failed, late]


def test_users_text_stays_text_on_every_page(deployment, desk, team):
    markup = "<img src=x onerror=alert(1)>"
    report = build.report(deployment, markup, summary=markup, wish=markup, version=markup)
    incident = build.incident(report)
    triage.triage(actor=team, incident=incident, title=markup)
    triage.add_note(actor=team, incident=incident, text=markup)
    publishing.publish(actor=team, incident=incident, title=markup, summary=markup)
    paths = ("/queue/", "/reports/", "/published/", f"/published/{incident.pk}/", "/")
    for path in (*paths, incident.get_absolute_url(), report.get_absolute_url()):
        page = desk.get(path).text
        assert ("&lt;img" in page, markup in page) == (True, False), path


@pytest.mark.parametrize(
    "path", ["/queue/", "/reports/", "/api/v1/incidents/", "/api/v1/reports/", "/dashboard/"]
)
def test_a_longer_list_takes_no_more_queries(incidents, deployment, desk, path):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert desk.get(path).status_code == 200
        return len(captured)

    few = queries()
    for _ in range(8):
        build.incident(build.report(deployment))
    assert queries() == few


def test_more_reports_of_a_dismissed_harm_are_seen_and_more_about_billing_are_not(
    incidents, deployment, desk
):
    denied, billing, _ = incidents
    for incident, reason in (denied, "intended"), (billing, "not_ai_harm"):
        bulk(desk, f"dismiss:{reason}", incident)
        build.join(incident, build.report(deployment))
    assert listed(desk, "state=dismissed") == [denied]
    bulk(desk, "dismiss:intended", denied)
    assert listed(desk, "state=dismissed") == []
