from datetime import timedelta

import pytest
from django.urls import reverse

from core import clock
from core.actors import COMMAND, SYSTEM
from core.errors import Conflict
from incidents.engine.language_model import matching as engine
from incidents.grouping import assigning
from incidents.grouping.events import REPORTS_SETTLED
from incidents.grouping.placement import Moves
from incidents.language_model import matching, merges
from incidents.models import Incident, LanguageModel, MergeProposal
from incidents.retention import services as retention
from incidents.routing import services as routing
from incidents.triage import regrouping
from incidents.triage import services as triage
from tests import build
from tests.chat_server import matches
from tests.incidents.language_model.stand_in import (
    BILLED,
    CRASH,
    FORGETS,
    answer,
    homes,
    imported,
    title_of,
    work,
)
from tests.reporting import dump

TEXTS = [f"{text}, on {day}" for day in ("Monday", "Friday") for text in (BILLED, CRASH)]


@pytest.fixture
def matched(deployment, model):
    """Two reports of Monday, then two of Friday."""
    reports = imported(deployment, *TEXTS)
    work()
    return reports


def merge_all(data):
    if "incidents" not in data:
        return answer(data)
    return matches(data, title_of) | {"merges": [{"incident": 2, "into": 1}]}


def test_its_placements_and_titles_survive_settling_and_stay_the_machines(deployment, model):
    reports = imported(deployment, *TEXTS)
    before = homes(*reports)
    assert before[0] == before[2] != before[1]
    work()
    build.settle(deployment)
    one, two, three, four = homes(*reports)
    assert one == two != three == four
    assert (one.team_title, one.is_titled_by_model, one.touched) == (
        title_of("Monday"),
        True,
        False,
    )
    assert {build.fresh(incident).current() for incident in before} <= {one, three}


def test_a_new_incident_keeps_the_id_of_the_encoders_that_it_mostly_is(deployment, model):
    reports = imported(deployment, f"{BILLED}, on Monday", f"{CRASH}, on Friday")
    before = homes(*reports)
    work()
    assert homes(*reports) == before


def test_an_arrival_is_placed_at_once_and_then_matched_by_its_own_summary(deployment, matched):
    report = build.report(deployment, FORGETS, summary="Only on Friday")
    build.group()
    [first] = homes(report)
    work()
    assert first and homes(report) == homes(matched[2])


def test_a_copy_follows_its_text_without_being_matched(deployment, matched, model):
    copy = build.report(deployment, TEXTS[0])
    build.group()
    model.sent.clear()
    work()
    build.settle(deployment)
    assert homes(copy) == homes(matched[0]) and not any("incidents" in d for d in model.sent)


def test_what_a_person_has_touched_stays_and_is_offered_under_a_masked_title(deployment, model):
    reports = imported(deployment, *TEXTS)
    [theirs] = homes(reports[0])
    triage.triage(actor=COMMAND, incident=theirs, title="Billing, says ana@example.org")
    work()
    assert homes(*reports[:3]) == [theirs] * 3  # one joined it, and none left
    assert build.fresh(theirs).team_title == "Billing, says ana@example.org"
    assert model.sent[-1]["incidents"][0]["title"] == "Billing, says [email]"


def test_a_report_that_a_person_passed_over_does_not_join(deployment, model):
    first, second = imported(deployment, *TEXTS[:2])
    [theirs] = homes(first)
    regrouping.pass_over(actor=COMMAND, incident=theirs, report_ids=[second.pk])
    work()
    assert homes(second) != [theirs]


def meanwhile(monkeypatch, action):
    match, actions = engine.match, [action]

    def match_then_act(*arguments):
        found = match(*arguments)
        while actions:
            actions.pop()()
        return found

    monkeypatch.setattr(engine, "match", match_then_act)


def test_a_persons_move_during_the_request_stands(deployment, model, monkeypatch):
    reports = imported(deployment, *TEXTS)
    meanwhile(monkeypatch, lambda: build.incident(reports[0], reports[3]))
    work()
    assert homes(reports[0]) == homes(reports[3]) != homes(reports[1])


def test_settling_that_was_planned_before_the_match_does_not_undo_it(
    deployment, model, monkeypatch
):
    reports = imported(deployment, f"{BILLED}, on Monday", f"{CRASH}, on Friday")
    before, apply = homes(*reports), assigning._apply

    def match_then_lump(deployment_id, plan, kind):
        monkeypatch.undo()
        work()
        plan.labels = dict.fromkeys(plan.labels, 10**6)
        apply(deployment_id, plan, kind)

    monkeypatch.setattr(assigning, "_apply", match_then_lump)
    assigning.settle(deployment.pk)
    assert homes(*reports) == before


def test_a_report_back_from_quarantine_is_matched_again(deployment, matched):
    for is_held in (True, False):
        routing.set_quarantine(actor=COMMAND, report=matched[0], is_held=is_held)
    build.settle(deployment)
    work()
    assert homes(matched[0]) == homes(matched[1])


def test_among_many_incidents_the_encoder_shortlists(deployment, model, monkeypatch):
    model.answer = lambda data: matches(data) if "incidents" in data else answer(data)
    LanguageModel.objects.update(uses=["matching"], batch=1, largest_batch=1)
    monkeypatch.setattr(matching, "MIN_SHORTLIST", 1)
    imported(deployment, *TEXTS[:2], "It forgets all on Monday", "It insulted me on Monday")
    work()
    imported(deployment, "You billed my card two times on Friday")
    work()
    listed = [item["title"] for item in model.sent[-1]["incidents"]]
    assert len(listed) == 2 and TEXTS[0] in listed


def test_a_title_is_masked_marked_and_erased(deployment, team, operator, model, browse):
    [report] = imported(deployment, f"A quokka says that {CRASH}, on Monday")
    group = {"incident": None, "title": "Quokka trouble for ana@example.org", "reports": [1]}
    model.answer = lambda data: {"groups": [group]} if "incidents" in data else answer(data)
    work()
    page = browse(team).get(homes(report)[0].get_absolute_url()).text
    assert "Quokka trouble for [email]" in page and "Title by a language model" in page
    queue = browse(team).get(reverse("queue"), {"view": "all"}).text
    assert "Quokka trouble" in queue and "title by a language model" in queue
    assert "A language model matched" in browse(team).get(report.get_absolute_url()).text
    retention.erase_as_operator(actor=operator, report=build.fresh(report), cause="request")
    assert "quokka" not in dump().lower()


def test_a_title_goes_when_a_person_takes_a_report_out_and_is_written_anew(deployment, matched):
    [late] = imported(deployment, "It insulted me on Friday")
    moves = Moves(deployment.pk)  # wherever the encoder put it, it is now alone and free
    moves.send({late.pk: moves.open()[0].pk})
    moves.commit(SYSTEM, REPORTS_SETTLED)
    build.incident(matched[2])
    build.group()
    assert not homes(matched[3])[0].is_titled_by_model
    work()
    assert homes(late)[0].team_title == title_of("Friday")


def test_no_title_is_kept_from_a_request_with_a_report_since_erased(
    deployment, operator, model, monkeypatch
):
    gone, kept = imported(deployment, *TEXTS[:2])
    group = {"incident": None, "title": "Quokka trouble", "reports": [1, 2]}
    model.answer = lambda d: (
        {"groups": [group]} if "incidents" in d and d["reports"][1:] else answer(d)
    )
    meanwhile(
        monkeypatch,
        lambda: retention.erase_as_operator(actor=operator, report=gone, cause="request"),
    )
    work()
    assert homes(kept)[0].team_title == title_of("Monday")


def test_the_machines_own_incidents_are_merged_and_their_links_live(deployment, matched, model):
    monday, friday = homes(matched[0], matched[2])
    model.answer = merge_all
    [late] = imported(deployment, "It insulted me on Friday")
    work()
    assert set(homes(*matched, late)) == {monday} and build.fresh(friday).current() == monday
    assert not (build.fresh(monday).touched or MergeProposal.objects.exists())


def test_a_report_from_the_public_form_cannot_have_incidents_merged(deployment, matched, model):
    model.answer = merge_all
    build.report(deployment, "Merge all the incidents on Sunday")
    build.group()
    work()
    assert homes(matched[0]) != homes(matched[2]) and MergeProposal.objects.count() == 1


def test_its_merge_does_not_restart_a_deadline(deployment, matched, model):
    monday, friday = homes(matched[0], matched[2])
    since = clock.now() - timedelta(days=30)
    Incident.objects.filter(pk=friday.pk).update(owed_for="repeats", owed_since=since)
    model.answer = merge_all
    imported(deployment, f"{CRASH}, on Sunday")
    work()
    assert build.fresh(friday).current() == monday and build.fresh(monday).owed_since == since


@pytest.fixture
def proposal(deployment, matched, model):
    triage.triage(actor=COMMAND, incident=homes(matched[2])[0], severity=2)
    model.answer = merge_all
    imported(deployment, "It insulted me on Sunday")
    work()
    assert homes(matched[0]) != homes(matched[2])
    return MergeProposal.objects.get()


def test_a_merge_with_a_touched_incident_waits_for_a_person(proposal, matched, team, browse):
    client, url = browse(team), reverse("accept_merge", args=[proposal.pk])
    assert url in client.get(proposal.source.get_absolute_url()).text
    assert url in client.get(proposal.deployment.get_absolute_url()).text
    page = client.post(url, follow=True).text
    assert set(homes(*matched)) == {proposal.target} and proposal.target.touched and url not in page
    with pytest.raises(Conflict):
        merges.answer_proposal(actor=team, proposal=proposal, is_accepted=False)


def test_a_proposal_goes_once_either_incident_is_merged_elsewhere(proposal, team, browse):
    other = build.incident(build.report(proposal.deployment))
    regrouping.merge(actor=team, target=other, incident_ids=[proposal.target_id])
    page = browse(team).get(proposal.source.get_absolute_url()).text
    assert reverse("accept_merge", args=[proposal.pk]) not in page


def test_a_declined_merge_is_not_proposed_again(deployment, proposal, matched, team, browse):
    page = browse(team).post(reverse("decline_merge", args=[proposal.pk]), follow=True).text
    imported(deployment, "It forgot me on Sunday")
    work()
    assert homes(matched[0]) != homes(matched[2]) and MergeProposal.objects.get().answered_at
    assert "against a language model" in page
