import pytest
from django.test import Client

from core.accounts.selectors import actor_for_key
from core.actors import COMMAND, reporter
from incidents.fixes import verdicts
from incidents.referrals import services as referrals
from incidents.safety.services import add_report, judge
from incidents.triage import services as triage
from supplychain.models import AIModel
from tests import build


def card(slug="acme"):
    return Client().get(f"/api/v1/scorecards/{slug}/").json()


def scores(role="as_deployer", slug="acme"):
    return {item["name"]: item["value"] or item["status"] for item in card(slug)[role]}


@pytest.fixture
def conduct(deployment, team):
    """Seven incidents: five fixed, of which three held and one failed; one dismissed; one new."""
    with build.days_ago(100):
        reports = [build.report(deployment) for _ in range(7)]
        incidents = [build.incident(report) for report in reports]
    with build.days_ago(97):
        for incident in incidents[:5]:
            triage.triage(actor=team, incident=incident, severity=2)
        triage.dismiss(actor=team, incident=incidents[5], reason="not_ai_harm")
    with build.days_ago(80):
        for incident in incidents[:5]:
            build.fix(incident)
        for report, worked in zip(reports, (True, True, True, False), strict=False):
            verdicts.answer_fix(actor=reporter(report.pk), worked=worked)
    verdicts.lapse_unverified()
    return incidents


def test_a_deployer_is_scored_on_its_conduct(conduct):
    wanted = {"answer": 3, "fix": 20, "held": 0.6, "failed": 0.2, "not_ai": 0.17}
    assert scores() == wanted | dict.fromkeys(["dismissed", "downgraded", "no_danger"], "measured")
    page = Client().get("/scorecards/acme/").text
    assert "95% interval: 23% to 88%" in page and "/scorecards/about/method/" in page
    assert "Evidence: reporters confirmed (60%)" in page
    assert "95% interval: 23% to 88%" in Client().get("/scorecards/").text


def test_more_reports_copies_quarantine_and_the_deployers_own_change_nothing(conduct, deployment):
    before, relay = card(), actor_for_key(build.key(deployment.deployer, "intake"))
    build.join(conduct[6], *(build.report(deployment, "The same words.") for _ in range(4)))
    build.report(deployment, "https://example.org " * 12)
    for _ in range(6):
        build.fix(build.incident(build.report(deployment, actor=relay)))
    assert card() == before


def test_downgrades_of_relayed_reports_are_shown_apart_and_change_no_score(
    conduct, deployment, team
):
    before, relay = card(), actor_for_key(build.key(deployment.deployer, "intake"))
    reports = [build.report(deployment, actor=relay) for _ in range(5)]
    for report in reports:
        build.incident(report)
    judge(actor=team, entry=add_report(actor=team, report=reports[0]), verdict="no_danger")
    shares = [(item["name"], item["value"], item["high"]) for item in card()["unranked"]]
    assert shares == [("downgraded", 0, None), ("no_danger", 0.2, None)]
    assert card() | {"unranked": []} == before
    page = Client().get("/scorecards/acme/").text.partition("not for ranking")[2]
    assert "20%" in page and "interval" not in page


def test_a_few_incidents_are_too_few_to_say(deployment, team):
    for _ in range(4):
        triage.triage(actor=COMMAND, incident=build.incident(build.report(deployment)))
    assert set(scores().values()) == {"too_few"}
    assert "Too few to say" in Client().get("/scorecards/acme/").text


def test_one_finished_wait_among_young_ones_is_no_median(deployment, team):
    with build.days_ago(20):
        oldest = build.incident(build.report(deployment))
    triage.triage(actor=team, incident=oldest)
    for _ in range(5):
        build.incident(build.report(deployment))
    assert scores()["answer"] == "too_few"


def test_an_organisation_that_never_joined_is_marked_and_not_scored(deployment):
    assert (card()["has_joined"], card()["as_deployer"]) == (False, [])
    assert "never joined" in Client().get("/scorecards/acme/").text


def test_an_owners_reply_shows_as_text_with_who_wrote_it(team, browse):
    browse(team).post("/scorecards/acme/reply/", {"text": "<b>Sorry</b>", "written_by": "Counsel"})
    page = Client().get("/scorecards/acme/").text
    assert "&lt;b&gt;Sorry" in page and "Counsel" in page and "Verified member" in page


def test_a_provider_is_scored_on_its_referrals_also_those_it_ignores(deployment, team):
    model = AIModel.objects.get(name="basis/one")
    provider = build.member(model.provider)
    with build.days_ago(30):
        incidents = [build.incident(build.report(deployment)) for _ in range(11)]
        sent = [referrals.refer(actor=team, incident=item, model=model) for item in incidents]
    for days, answered, answer in (28, sent[:5], "accepted"), (20, sent[5:6], "disputed"):
        with build.days_ago(days):
            said = {"answer": answer, "cause": "use", "reason": "Because."}
            referrals.answer_referrals(actor=provider, referrals=answered, **said)
    assert scores("as_provider", "basis") == {
        "answer": 10,
        "fix": "under_half",
        "held": "too_few",
        "failed": "too_few",
        "disputed": 0.17,
    }
