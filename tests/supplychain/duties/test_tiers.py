"""Risk tiers, the time that they allow, and what they make an organisation owe."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from core import clock
from core.actors import COMMAND, reporter
from core.errors import Conflict, Forbidden, Refused
from incidents.alerts import digest
from incidents.fixes import verdicts
from incidents.reporters.story import story
from incidents.reports import access
from incidents.triage import queues
from incidents.triage import services as triage
from supplychain.duties import owed, selectors, services, tiers
from supplychain.models import Deployment
from supplychain.models.duties import Assessment, Tier
from supplychain.registry import deployments
from supplychain.standards.services import state_standard
from tests import build

LOW = {"severity": "minor", "is_unavoidable": False, "reach": "small", "hits_disadvantaged": False}
HIGH = LOW | {"severity": "grave"}


def assessed(slug, answers):
    deployment = build.deployment(slug)
    services.assess(actor=COMMAND, deployment=deployment, **answers)
    return deployment


@pytest.mark.parametrize(
    ("answers", "tier"),
    [
        ({}, Tier.LOW),
        ({"reach": "medium"}, Tier.LOW),
        ({"reach": "large"}, Tier.MODERATE),
        ({"is_unavoidable": True, "hits_disadvantaged": True}, Tier.MODERATE),
        ({"severity": "serious", "is_unavoidable": True}, Tier.MODERATE),
        ({"severity": "serious", "is_unavoidable": True, "hits_disadvantaged": True}, Tier.HIGH),
        ({"severity": "grave"}, Tier.HIGH),
    ],
)
def test_each_of_the_four_answers_moves_the_tier(answers, tier):
    assert tiers.by_rule(Assessment(**LOW | answers)) == tier


def test_an_unassessed_deployment_has_the_default_of_its_sector(deployment):
    hiring = deployments.add_deployment(
        actor=COMMAND, slug="sift", deployer=deployment.deployer, sector="hiring"
    )
    assert [selectors.tier_of(item) for item in (deployment, hiring)] == [Tier.MODERATE, Tier.HIGH]
    in_sql = dict(Deployment.objects.values_list("slug", selectors.tier_sql()))
    assert in_sql == {"helper": Tier.MODERATE, "sift": Tier.HIGH}
    assert "No one has assessed it" in Client().get("/products/sift/tier/").text


def test_a_ruling_needs_a_reason_and_stands_until_it_is_lifted(deployment, team, operator):
    on = {"deployment": deployment}
    with pytest.raises(Forbidden):
        services.overrule(actor=team, **on, tier=Tier.LOW, reason="We think so.")
    with pytest.raises(Refused, match="empty"):
        services.overrule(actor=operator, **on, tier=Tier.HIGH, reason=" ")
    with pytest.raises(Conflict):
        services.overrule(actor=operator, **on, tier=None, reason="Nothing to lift.")
    services.overrule(actor=operator, **on, tier=Tier.HIGH, reason="Children use it.")
    services.assess(actor=team, **on, **LOW)
    assert selectors.tier_of(deployment) == Tier.HIGH
    page = Client().get("/products/helper/tier/").text
    assert "Children use it." in page
    assert "would make it low" in page
    services.overrule(actor=operator, **on, tier=None, reason="It now checks ages.")
    assert selectors.tier_of(deployment) == Tier.LOW


def test_the_operator_sees_a_tier_that_its_deployer_lowered(deployment, team, operator, browse):
    answers = LOW | {"is_unavoidable": "no", "hits_disadvantaged": "no"}
    browse(team).post("/products/helper/tier/assess/", answers)
    assert "from moderate to low" in browse(operator).get("/inbox/").text
    browse(operator).post("/products/helper/tier/overrule/", {"tier": 3, "reason": "It is not."})
    assert selectors.tier_of(deployment) == Tier.HIGH
    assert not selectors.lately_lowered()


def test_the_api_assesses_and_says_what_the_tier_asks(deployment, api):
    client = api(key=build.key(deployment.deployer, "release"))
    for _ in range(2):
        told = client.put("/api/v1/deployments/helper/tier/", HIGH).json()
    assert (told["tier"], told["basis"], told["answer_days"]) == ("high", "rule", 3)
    assert {"timing": "after", "data": "synthetic", "by": "outsiders"} in told[
        "required_evaluations"
    ]
    assert deployment.assessments.count() == 1
    refused = client.put("/api/v1/deployments/helper/tier/", HIGH | {"reach": 7})
    assert (refused.status_code, list(refused.json())) == (400, ["reach"])


def test_the_tier_sets_when_an_incident_is_late_everywhere(team, operator, browse):
    places = {"low": assessed("low", LOW), "high": assessed("high", HIGH)}
    places["usual"] = Deployment.objects.get(slug="helper")
    with build.days_ago(3.5):
        reports = {name: build.report(place) for name, place in places.items()}
        incidents = {name: build.incident(report) for name, report in reports.items()}

    def late(days):
        with build.days_ago(-days):
            return {incident.deployment.slug for incident in queues.inbox(operator).overdue}

    assert [late(0), late(4), late(11)] == [{"high"}, {"high", "helper"}, {"high", "helper", "low"}]
    queue = browse(team).get("/queue/?view=unanswered").text
    assert (queue.count("answer overdue"), queue.count("answer by")) == (1, 2)
    for name, days in {"low": 14, "usual": 7, "high": 3}.items():
        told = story(reporter(reports[name].pk))
        assert told.answer_due_at == reports[name].received_at + timedelta(days=days)
        assert told.is_overdue == (name == "high")
    first = owed.still_owed(team, places["high"].deployer)[0]
    assert (first.deployment.slug, first.is_overdue) == ("high", True)

    triage.triage(actor=team, incident=incidents["high"], severity=2)
    assert late(0) == set()
    assert story(reporter(reports["high"].pk)).answer_due_at is None


def test_the_digest_tells_of_an_answer_that_fell_due(team, mailoutbox):
    evening = clock.now().replace(hour=23)
    with clock.at(evening - timedelta(days=3.5)):
        build.incident(build.report(assessed("high", HIGH)))
    with clock.at(evening):
        digest.send_if_due()
    build.run_jobs()
    [sent] = [mail for mail in mailoutbox if "digest" in mail.subject]
    assert "1 unanswered past the time" in sent.body


def test_the_time_for_a_failed_fix_runs_from_its_failure(team, operator):
    with build.days_ago(30):
        report = build.report(assessed("high", HIGH))
        build.fix(build.incident(report))
    with build.days_ago(2):
        verdicts.answer_fix(actor=reporter(report.pk), worked=False)
    assert not queues.inbox(operator).overdue
    with build.days_ago(-2):
        assert queues.inbox(operator).overdue.count() == 1


def test_due_dates_and_duties_take_no_query_for_each_row(deployment, team):
    def queries():
        with CaptureQueriesContext(connection) as asked:
            list(queues.by_priority(access.live_incidents(team)))
            selectors.disclosed(deployment.deployer)
        return len(asked)

    few = queries()
    for n in range(3):
        build.incident(build.report(assessed(f"more-{n}", HIGH)))
    assert queries() == few


def test_a_small_low_risk_deployer_owes_little_and_can_finish(site, browse):
    shop = build.deployment("shop", "Shop", model="basis/two")
    team = build.member(shop.deployer)
    assert "Answer the four questions" in browse(team).get("/owed/shop/").text
    services.assess(actor=team, deployment=shop, **LOW)
    assert selectors.required_evaluations(shop) == []
    assert [item.what for item in owed.still_owed(team, shop.deployer)] == [
        "Disclose: use cases; how to appeal",
        "State whom it affects, and what counts as harm",
    ]
    services.disclose(actor=team, subject=shop, texts={"use_cases": "Chat.", "appeal": "Write."})
    state_standard(actor=team, deployment=shop, affected="Buyers.", clauses=["A wrong price."])
    assert selectors.disclosed(shop.deployer) == (2, 2)
    assert "Nothing is owed" in browse(team).get("/owed/shop/").text


def test_a_provider_owes_by_the_riskiest_use_of_its_models(deployment, team):
    basis = build.organisation("basis")
    services.assess(actor=team, deployment=deployment, **LOW)
    assert selectors.disclosed(basis) == (0, 2)
    services.assess(actor=team, deployment=deployment, **HIGH)
    assert selectors.disclosed(basis) == (0, 6)
    # Acme provides the model that it deploys: 6 as a provider, 7 as a deployer, and its users.
    assert selectors.disclosed(deployment.deployer) == (0, 14)
    listed = [item.what for item in owed.still_owed(team, deployment.deployer)]
    assert any(what.startswith("Disclose as a provider") for what in listed)
    assert "Enter the make-up of its users" in listed
