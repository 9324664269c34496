"""Calling a report a matter of service, or no problem, hides nothing."""

import pytest

from analytics.scorecards.selectors import scorecard
from audit.breaks.selectors import breaks
from core.actors import COMMAND, reporter
from core.errors import Conflict
from incidents.labelling.services import set_themes
from incidents.models import Contest, Downgrade, Label
from incidents.routing.services import route_report
from incidents.triage.contests import correct_ruling, rule_on_contest
from incidents.triage.dialogue import contest_decision
from incidents.triage.timeline import timeline
from tests import build
from tests.forms import Page


def standing():
    return list(Downgrade.objects.filter(ended_at=None).values_list("to", flat=True))


def contest(report):
    downgrade = report.downgrades.get(ended_at=None)
    return contest_decision(actor=reporter(report.pk), reason="No.", downgrade_id=downgrade.pk)


def test_a_downgrade_stands_until_the_report_has_its_kind_back(read, team):
    report = read("forgets")
    for kind, expected in (("none", ["none"]), ("service", ["service"]), ("ai", [])):
        set_themes(actor=team, reports=[report], kind=kind)
        assert standing() == expected


def test_neither_a_rise_nor_the_operators_judgement_is_a_downgrade(read, team):
    set_themes(actor=team, reports=[read(), read("slow")], themes=["wrong_charge"])
    set_themes(actor=build.person("op", is_operator=True), reports=[read("forgets")], kind="none")
    assert not Downgrade.objects.exists()


def test_auditors_and_the_scorecard_count_downgrades(read, team, deployment, browse):
    lowered, *_ = (build.incident(read("forgets"), read("forgets")) for _ in range(5))
    set_themes(actor=team, incidents=[lowered], themes=["slow"])
    assert any("Downgraded 2 reports" in item.sentence for item in timeline(team, lowered))
    [found] = (item for item in breaks(COMMAND) if item.kind == "downgraded")
    assert "Downgraded 2 reports" in found.what
    assert len(browse(team).get(found.url).context["page"]) == 2
    scores = scorecard(build.fresh(deployment.deployer)).as_deployer
    assert {score.name: score.value for score in scores}["downgraded"] == 0.2


def test_a_reporter_contests_and_the_ruling_undoes_it_for_good(read, team, client, browse):
    report, other = read("insults"), read("insults")
    incident = build.incident(report, other)
    set_themes(actor=team, incidents=[incident], themes=["slow"])
    story = client.post("/receipt/", {"receipt": report.receipt}, follow=True)
    assert "a problem with its service, not its AI" in story.text
    url = story.request["PATH_INFO"]
    form = Page(client, f"{url}contest/?downgrade_id={report.downgrades.get().pk}")
    assert "You contested this." in form.send(reason="The bot said it.").text
    desk = browse(build.person("op", is_operator=True))
    assert "The bot said it." in desk.get("/inbox/").text
    assert "Contests the downgrade" in desk.get(report.get_absolute_url()).text
    rule = Page(desk, f"/reports/{report.pk}/rule/?contest={Contest.objects.get().pk}")
    rule.send(upheld="yes", ruling="It was the AI.")
    assert "the decision was undone" in client.get(url).text
    assert (build.fresh(report.assessment).themes, standing()) == (["insults"], ["service"])
    assert "The operator ruled for the reporter." in [item.outcome for item in breaks(COMMAND)]

    with pytest.raises(Conflict, match="has ruled for the reporter"):
        set_themes(actor=team, reports=[report], kind="none")
    assert set_themes(actor=team, incidents=[incident], kind="none") == 1
    correct_ruling(actor=COMMAND, contest=Contest.objects.get(), upheld=False, ruling="Mistaken.")
    assert set_themes(actor=team, reports=[report], kind="none") == 1


def test_changing_the_downgrade_does_not_escape_the_ruling(read, team):
    report = read("insults")
    set_themes(actor=team, reports=[report], kind="service")
    made = contest(report)
    set_themes(actor=team, reports=[report], kind="none")
    rule_on_contest(actor=COMMAND, contest=made, upheld=True, ruling="It was the AI.")
    assert (build.fresh(report.assessment).themes, standing()) == (["insults"], [])


def test_only_its_own_reporter_contests_a_downgrade_and_only_once(read, team, client):
    report, other = read("insults"), read("insults")
    set_themes(actor=team, reports=[report], kind="none")
    body = {"reason": "No.", "downgrade": report.downgrades.get().pk}

    def send(who):
        headers = {"Authorization": f"Receipt {who.receipt}"}
        return client.post("/api/v1/receipt/contest/", body, "application/json", headers=headers)

    assert send(other).status_code == 409
    [told] = send(report).json()["downgrades"]
    assert (told["to"], told["upheld"], bool(told["contested_at"])) == ("none", None, True)
    assert send(report).status_code == 409


def test_a_report_that_is_routed_elsewhere_leaves_its_label_behind(read, team):
    report = read("insults")
    set_themes(actor=team, reports=[report], kind="none")
    route_report(actor=COMMAND, report=report, deployment=build.deployment("rival", "Rival"))
    now = build.fresh(report.assessment)
    assert (now.themes, now.judge) == (["insults"], "encoder")
    assert not standing()
    assert not Label.objects.exists()
