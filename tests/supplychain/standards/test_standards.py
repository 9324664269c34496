"""Standards of harm, proposals to change them, and the decisions that cite them."""

import pytest
from django.test import Client

from core.actors import PUBLIC
from core.errors import Conflict, Forbidden, Refused
from core.models import Event
from incidents.triage import services as triage
from incidents.triage.timeline import timeline
from supplychain.duties.owed import still_owed
from supplychain.models.standards import Proposal
from supplychain.standards import proposals, selectors
from supplychain.standards.services import state_standard
from tests import build

PAGE = "/products/helper/standard/"
FORM = {"clause": "new", "wording": "Rudeness.", "reason": "It hurts.", "stake": "affected"}


@pytest.fixture
def state(deployment, team):
    def clauses(*texts):
        return state_standard(actor=team, deployment=deployment, affected="Users.", clauses=texts)

    clauses("Lies.", "Leaks.")
    return clauses


@pytest.fixture
def published(deployment, operator, state):
    def proposal(**given):
        made, _ = proposals.propose(deployment=deployment, stake="other", reason="Why.", **given)
        return proposals.publish(actor=operator, proposal=made)

    return proposal


def answer(team, proposal, **given):
    said = {"accepted": True, "answer": "So be it.", "answered_by": "Head of trust"} | given
    return proposals.answer(actor=team, proposal=proposal, **said)


def test_each_version_keeps_its_page_and_shows_what_it_changed(deployment, team, state, browse):
    given = {"affected": "Users.", "clauses": "Lies.\r\n\r\n Insults. \r\nLies."}
    for _ in range(2):
        browse(team).post(f"{PAGE}edit/", given)
    assert deployment.standards.count() == 2
    now, then = Client().get(PAGE), Client().get(f"{PAGE}1/")
    assert (now.context["added"], now.context["dropped"]) == (["Insults."], ["Leaks."])
    assert "This version was replaced" in then.text
    assert "Insults." not in then.text
    assert Client().get(f"{PAGE}{10**30}/").status_code == 404


def test_a_proposal_goes_from_a_stranger_to_a_new_version(
    deployment, team, operator, state, browse, api, mailoutbox
):
    assert "Keep this code" in Client().post(f"{PAGE}propose/", FORM).text
    address = Proposal.objects.get().get_absolute_url()
    assert "Rudeness" not in browse(team).get(address).text
    assert "check: 1" in Client().get(PAGE).text
    assert "Rudeness" in browse(operator).get("/inbox/").text

    browse(operator).post(f"{address}publish/", FORM)
    build.run_jobs()
    assert [mail.to for mail in mailoutbox if address in mail.body] == [[team.user.email]]
    assert still_owed(team, deployment.deployer)[0].url == address

    said = {"accepted": "yes", "wording": "Rudeness.", "answer": "Agreed.", "answered_by": "Ada"}
    browse(team).post(f"{address}answer/", said)
    assert selectors.in_force(deployment).clauses == ["Lies.", "Leaks.", "Rudeness."]
    page = Client().get(PAGE).text
    assert all(words in page for words in ("Ada, Acme", "Verified deployer", "led to version 2"))
    [told] = api().get("/api/v1/proposals/?deployment=helper").json()["results"]
    assert (told["answered_by"], told["answer_is_verified"], told["made_version"]) == (
        "Ada",
        True,
        2,
    )
    assert told["answered_at"]
    assert address not in [item.url for item in still_owed(team, deployment.deployer)]


def test_a_proposal_is_masked_and_tied_to_no_report_or_account(deployment, team, browse):
    client, report = browse(team), build.report(deployment)
    page = client.post("/receipt/", {"receipt": report.receipt}, follow=True).text
    assert f'href="{PAGE}propose/"' in page
    client.post(f"{PAGE}propose/", FORM | {"reason": "Write to me at me@example.org."})
    assert "example.org" not in Proposal.objects.get().reason
    event = Event.objects.get(kind="proposal.made")
    assert (event.actor, set(event.data)) == ("public", {"deployment", "proposal"})


def test_proposals_are_limited_as_reports_are_and_nothing_typed_is_lost(deployment, settings):
    settings.INTAKE_RATE = (1, "day")
    first, second = (Client().post(f"{PAGE}propose/", FORM) for _ in range(2))
    assert (first.status_code, second.status_code, Proposal.objects.count()) == (200, 429, 1)
    assert "1 per day" in second.text
    assert "Rudeness." in second.text


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"clause": 3}, "clause"),
        ({"clause": -1}, "clause"),
        ({"clause": 10**30}, "clause"),
        ({"clause": 1, "version": 9}, "clause"),
        ({"wording": ""}, "wording"),
        ({"wording": "x" * 1001}, "wording"),
        ({"reason": "a\0"}, "reason"),
        ({"deployment": "none"}, "deployment"),
    ],
)
def test_the_api_names_what_is_wrong_with_a_proposal(state, api, given, field):
    refused = api().post(
        "/api/v1/proposals/", FORM | {"deployment": "helper", "clause": None} | given
    )
    assert (refused.status_code, list(refused.json())) == (400, [field])


def test_a_contest_is_of_the_clause_that_was_read_though_numbers_shift(team, operator, state):
    state("Leaks.", "Lies.")
    Client().post(f"{PAGE}propose/?version=1", FORM | {"clause": "1", "wording": ""})
    proposal = proposals.publish(actor=operator, proposal=Proposal.objects.get())
    assert proposal.contested == "Lies."
    assert answer(team, proposal).result.clauses == ["Leaks."]


def test_whom_it_affects_can_be_contested_but_not_struck_out(team, published):
    proposal = published(clause=Proposal.AFFECTED)
    with pytest.raises(Refused, match="Give the wording"):
        answer(team, proposal)
    assert answer(team, proposal, wording="Everyone.").result.parts == [
        "Everyone.",
        "Lies.",
        "Leaks.",
    ]


def test_the_first_clause_can_come_from_a_proposal(deployment, operator):
    made, _ = proposals.propose(deployment=deployment, stake="other", reason="R", wording="Lies.")
    proposals.publish(actor=operator, proposal=made)
    assert list(selectors.for_the_operator(operator)["to_rule"]) == [made]  # no deployer has joined
    proposals.rule(actor=operator, proposal=made, upheld=True, ruling="It should.")
    assert selectors.in_force(deployment).parts == ["", "Lies."]


def test_only_the_deployer_answers_and_only_once_and_with_no_ones_details(
    team, operator, published
):
    proposal = published(wording="Rudeness.")
    with pytest.raises(Forbidden):
        answer(operator, proposal)
    with pytest.raises(Refused, match="personal detail"):
        answer(team, proposal, answer="This is from someone@example.org.")
    assert answer(team, proposal, accepted=False).result is None
    with pytest.raises(Conflict):
        answer(team, proposal)


def test_the_deployer_cannot_undo_a_ruling(team, operator, state, published):
    proposal = answer(team, published(clause=2, wording="Any leak."), accepted=False)
    proposals.rule(actor=operator, proposal=proposal, upheld=True, ruling="It is clearer.")
    with pytest.raises(Conflict, match="must stay"):
        state("Lies.")
    with pytest.raises(Conflict, match="cannot return"):
        state("Lies.", "Any leak.", "Leaks.")
    assert state("Any leak.", "Insults.").version == 3


def test_an_unanswered_proposal_shows_as_overdue_and_reaches_the_operator(operator, published):
    proposal = published(wording="Rudeness.")
    assert not selectors.for_the_operator(operator)["to_rule"]
    with build.days_ago(-31):
        assert "Answer overdue" in Client().get(PAGE).text
        assert list(selectors.for_the_operator(operator)["to_rule"]) == [proposal]


def test_its_author_withdraws_a_proposal_with_the_code(deployment, api):
    made = api().post("/api/v1/proposals/", FORM | {"deployment": "helper", "clause": None}).json()
    address, salt = f"/proposals/{made['id']}/withdraw/", Proposal.objects.get().salt
    assert "not the code" in Client().post(address, {"code": "0000"}).text
    page = Client().post(address, {"code": f" {made['code'].upper()} "}, follow=True)
    assert "Withdrawn by its author" in page.text
    left = Proposal.objects.get()
    assert (left.wording, left.reason) == ("", "")
    assert left.salt != salt


def test_what_the_operator_edits_or_withholds_shows(deployment, operator, published):
    edited = proposals.publish(actor=operator, proposal=published(wording="W."), reason="Less.")
    spam, _ = proposals.propose(deployment=deployment, stake="other", reason="Buy", wording="Buy")
    proposals.remove(actor=operator, proposal=spam, removal="abuse")
    assert selectors.proposals(PUBLIC).get(pk=edited.pk).shown_reason == "Less."
    page = Client().get(PAGE).text
    assert "Edited by the operator" in page
    assert "Not published by the operator: 1" in page


def test_triage_and_dismissal_cite_the_version_then_in_force(deployment, team, state, browse, api):
    report = build.report(deployment)
    incident = triage.triage(actor=team, incident=build.incident(report), severity=2)
    state("Lies.")
    triage.dismiss(actor=team, incident=incident, reason="intended")
    state("Leaks.")
    assert [item.sentence.rpartition(". ")[2] for item in timeline(team, incident)[-2:]] == [
        f"Under version {version} of the standard of harm." for version in (1, 2)
    ]
    link = f'href="{PAGE}2/"'
    assert link in browse(team).get(incident.get_absolute_url()).text
    assert link in Client().post("/receipt/", {"receipt": report.receipt}, follow=True).text
    assert api(receipt=report.receipt).get("/api/v1/receipt/").json()["dismissed_under"] == 2


def test_a_reporter_learns_that_a_dismissal_had_no_standard(deployment, team):
    report = build.report(deployment)
    triage.dismiss(actor=team, incident=build.incident(report), reason="intended")
    page = Client().post("/receipt/", {"receipt": report.receipt}, follow=True).text
    assert "No standard of harm had been stated" in page
