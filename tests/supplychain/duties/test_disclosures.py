"""Disclosures and their audiences, and the make-up of users."""

from dataclasses import replace

import pytest
from django.test import Client

from core import clock
from core.actors import PUBLIC, SYSTEM
from supplychain.duties import disclosures, selectors, services
from tests import build

PAGE, API = "/products/helper/disclosures/", "/api/v1/deployments/helper/"


def readable(viewer, subject):
    versions = disclosures.history(viewer, subject)
    return {answer.text for version in versions for answer in version.answers} - {None}


@pytest.fixture
def disclose(deployment, team):
    def use_cases(text, audience):
        given = {"texts": {"use_cases": text}, "audiences": {"use_cases": audience}}
        return services.disclose(actor=team, subject=deployment, **given)

    return use_cases


def test_every_field_that_is_not_disclosed_says_so(deployment):
    assert Client().get(PAGE).text.count("Not disclosed") == 8
    assert Client().get("/providers/basis/disclosures/").text.count("Not disclosed") == 6
    assert "Not disclosed: use cases;" in Client().get("/products/helper/").text


def test_each_audience_reads_its_own_fields_and_the_wider_ones(deployment, team):
    services.disclose(
        actor=team,
        subject=deployment,
        texts={"use_cases": "P", "decision": "R", "review": "A"},
        audiences={"decision": "researchers", "review": "auditors"},
    )
    elsewhere = build.deployment("other", "Other", "other/m", "other/base")
    assert readable(PUBLIC, deployment) == {"P"}
    assert readable(replace(PUBLIC, is_researcher=True), deployment) == {"P", "R"}
    assert readable(replace(PUBLIC, granted={deployment.pk}), deployment) == {"P", "R", "A"}
    assert readable(replace(PUBLIC, granted={elsewhere.pk}), deployment) == {"P"}
    assert "Disclosed to auditors only" in Client().get(PAGE).text


def test_widening_a_field_opens_no_earlier_text(deployment, team, disclose):
    disclose("Secret", "auditors")
    disclose("Open", "public")
    assert readable(PUBLIC, deployment) == {"Open"}
    assert readable(team, deployment) == {"Open", "Secret"}


def test_narrowing_a_field_closes_its_earlier_texts_for_good(deployment, disclose):
    disclose("Mistake", "public")
    disclose("Mistake", "auditors")
    disclose("Open", "public")
    assert readable(PUBLIC, deployment) == {"Open"}
    for path in (f"{PAGE}changes/", f"{API}disclosures/versions/"):
        assert "Mistake" not in Client().get(path).text


def test_the_page_of_changes_shows_before_and_after_and_what_was_taken_back(deployment, disclose):
    disclose("<b>One</b>", "public")
    assert disclose("<b>One</b> ", "public").version == 1
    disclose("", "public")
    versions = disclosures.history(PUBLIC, deployment)
    changes = [[(old.text, new.text) for old, new in item.changes] for item in versions]
    assert changes == [[("<b>One</b>", None)], [(None, "<b>One</b>")]]
    assert Client().get(f"{PAGE}changes/").text.count("&lt;b&gt;One") == 2


def test_the_form_saves_texts_and_audiences_and_keeps_what_was_refused(deployment, team, browse):
    client = browse(team)
    fields = client.get(f"{PAGE}edit/").context["form"].fields
    given = {name: "researchers" for name in fields if name.endswith("_audience")}
    refused = client.post(f"{PAGE}edit/", given | {"use_cases": "Kept", "review": "x" * 4001})
    assert "The limit is 4,000" in refused.text
    assert "Kept" in refused.text
    client.post(f"{PAGE}edit/", given | {"use_cases": "Chat", "appeal": "Write"})
    assert readable(PUBLIC, deployment) == {"Write"}
    assert readable(team, deployment) == {"Chat", "Write"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"texts": {"energy": "Some"}}, "no field"),
        ({"texts": {"appeal": "W"}, "audiences": {"appeal": "auditors"}}, "always public"),
        ({"texts": {"review": "a\0b"}}, "Null characters"),
        ({"texts": {}, "audiences": {"review": "friends"}}, "not a valid choice"),
        ({"texts": ["review"]}, "dictionary"),
    ],
)
def test_the_api_names_what_is_wrong_with_a_disclosure(deployment, api, body, cause):
    refused = api(key=build.key(deployment.deployer, "release")).patch(f"{API}disclosures/", body)
    assert refused.status_code == 400
    assert cause in refused.text
    assert not deployment.disclosures.exists()


def test_the_api_changes_only_the_fields_named(deployment, api):
    client = api(key=build.key(deployment.deployer, "release"))
    for texts in ({"energy": "2 GWh"}, {"sectors": "Health"}):
        client.patch("/api/v1/organisations/acme/disclosures/", {"texts": texts})
    latest = api().get("/api/v1/organisations/acme/disclosures/versions/").json()["results"][0]
    assert (latest["version"], latest["changed"]) == (2, ["sectors"])
    assert [row["text"] for row in latest["answers"] if row["is_disclosed"]] == ["Health", "2 GWh"]


def test_a_reporter_reads_how_to_appeal_and_where_their_history_is(deployment, team):
    client, report = Client(), build.report(deployment)

    def page():
        return client.post("/receipt/", {"receipt": report.receipt}, follow=True).text

    assert page().count("Not disclosed by Acme") == 3
    texts = {"appeal": "Ring <us>.", "own_history": "At https://example.org/me"}
    services.disclose(actor=team, subject=deployment, texts=texts)
    assert "Ring &lt;us&gt;." in page()
    assert 'href="https://example.org/me"' in page()


def test_the_form_takes_the_make_up_in_percent(deployment, team, browse):
    given = {"gender=woman": "40", "age=50-64": "12.5", "basis": "A survey."}
    assert "12.50%" in browse(team).post("/products/helper/users/edit/", given, follow=True).text
    rates = selectors.base_rates(SYSTEM, deployment)
    assert rates.shares == {"gender=woman": 0.4, "age=50-64": 0.125}
    assert (rates.source, rates.version) == ("deployer", 1)
    assert selectors.base_rates(replace(PUBLIC, is_researcher=True), deployment) is None


def test_the_operators_make_up_stands_over_the_deployers(deployment, team, operator):
    for days, actor, share in [(3, team, 0.4), (2, operator, 0.3), (1, team, 0.9)]:
        with build.days_ago(days):
            shares = {"gender=woman": share}
            services.enter_base_rates(actor=actor, deployment=deployment, shares=shares, basis="B")
    assert selectors.base_rates(SYSTEM, deployment).shares == {"gender=woman": 0.3}
    with build.days_ago(2.5):
        assert selectors.base_rates(SYSTEM, deployment, at=clock.now()).version == 1


@pytest.mark.parametrize(
    ("shares", "cause"),
    [
        ({}, "at least one"),
        ({"gender=women": 0.4}, "gender=woman"),
        ({"gender=woman": 40}, "to 1"),
        ({"gender=woman": 0}, "to 1"),
        ({"gender=woman": "nan"}, "shares"),
        ({"gender=woman": 10**400}, "shares"),
        ({"gender=woman": 0.6, "gender=man": 0.6, "age=65+": 0.9}, "120%"),
    ],
)
def test_the_api_names_what_is_wrong_with_a_make_up(deployment, api, shares, cause):
    client = api(key=build.key(deployment.deployer, "release"))
    refused = client.put(f"{API}base-rates/", {"shares": shares, "basis": "A survey."})
    assert refused.status_code == 400
    assert cause in refused.text
