"""Judging the safety list, and what follows from a judgement."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.urls import reverse

from audit.breaks.selectors import breaks
from core import clock
from core.accounts import services as accounts
from core.actors import COMMAND, reporter
from core.errors import Conflict, Forbidden, Refused
from core.models import Event
from incidents.assessment import listing
from incidents.models import Downgrade, SafetyEntry
from incidents.reporters.services import erase_report
from incidents.routing.services import route_report, set_quarantine
from incidents.safety import selectors
from incidents.safety.services import add_report, judge, set_owner
from incidents.triage import dialogue
from incidents.triage.contests import rule_on_contest
from incidents.triage.services import triage
from tests import build
from tests.incidents.safety.conftest import read


def waiting(viewer):
    found = selectors.entries(viewer).filter(verdict="waiting").order_by(*SafetyEntry.RANKING)
    return list(found.values_list("report", flat=True))


def add_detail(report, text):
    dialogue.add_to_report(actor=reporter(report.pk), text=text)
    return (f"message.{report.messages.last().pk}", 0, len(text))


def late_looks():
    return [item for item in breaks(COMMAND) if item.kind == "unread"]


def test_danger_is_owned_and_makes_its_incident_critical_wherever_it_goes(listed, deployment, team):
    entry, other = listed(), build.report(deployment)
    assert judge(actor=team, entry=entry, verdict="danger").owner == team.user
    first = build.incident(entry.report, build.report(deployment))
    second = build.incident(other)
    triage(actor=team, incident=second, severity=1)
    assert (first.level, build.fresh(second).level) == (4, 1)
    build.join(second, entry.report)
    assert (build.fresh(first).level, build.fresh(second).level) == (1, 4)
    judge(actor=team, entry=build.fresh(entry), verdict="no_danger")
    assert build.fresh(second).level == 1 and build.fresh(entry).owner is None


def test_a_later_severity_replaces_that_of_a_danger(listed, team):
    entry = listed()
    incident = build.incident(entry.report)
    judge(actor=team, entry=entry, verdict="danger")
    assert triage(actor=team, incident=incident, severity=3).level == 3
    assert triage(actor=team, incident=incident, severity=None).level == 4


def test_incident_stops_being_critical_once_every_false_alarm_is_judged(listed, team):
    entries = [listed(severity=4), listed(severity=4)]
    incident, levels = build.incident(*(entry.report for entry in entries)), []
    for entry in entries:
        judge(actor=team, entry=entry, verdict="no_danger")
        levels.append(build.fresh(incident).level)
    assert levels == [4, 3]


def test_no_machine_undoes_a_judgement_but_an_urgent_detail_brings_it_back(listed, team):
    entry = listed(urgency=0.6)
    judge(actor=team, entry=entry, verdict="no_danger")
    read(entry.report, 0.99)
    listing.add_by_language_model(entry.report_id, urgency=1, flags=["child"])
    assert not waiting(team) and Downgrade.objects.get().ended_at is None
    at = add_detail(entry.report, "She is in hospital now.")
    back = read(entry.report, 0.5, at)
    assert back.is_return and back.danger_at == list(at) and waiting(team) == [entry.report_id]
    assert Downgrade.objects.get().ended_at
    with pytest.raises(Conflict, match="listed anew"):
        judge(actor=team, entry=entry, verdict="danger")
    judge(actor=team, entry=back, verdict="no_danger")
    assert read(entry.report, 0.5, at).verdict == "no_danger"


def test_language_model_adds_and_raises_but_never_lowers(listed, deployment, team):
    low, high, missed = listed(urgency=0.1), listed(urgency=0.8), build.report(deployment)
    for pk, urgency in (low.report_id, 0.9), (high.report_id, 0.01), (missed.pk, 0.5):
        listing.add_by_language_model(pk, urgency=urgency, flags=["health"])
    assert waiting(team) == [low.report_id, high.report_id, missed.pk]
    assert listing.present(missed).source == "language_model"


def test_copies_are_judged_together_only_with_the_same_conversation_and_product(listed, team):
    turns = [{"role": "assistant", "text": "Go on, do it."}]
    first, copy = listed("It was bad!", transcript=turns), listed("it was BAD", transcript=turns)
    other = listed("It was bad!", transcript=[{"role": "assistant", "text": "Take them all."}])
    sibling = listed("It was bad!", transcript=turns, where=build.deployment("sibling"))
    assert selectors.count_waiting(team) == 3
    judge(actor=team, entry=first, verdict="no_danger")
    assert waiting(team) == [other.report_id, sibling.report_id]
    late = listed("It was bad!", transcript=turns)
    judge(actor=team, entry=late, verdict="no_danger")
    judge(actor=team, entry=build.fresh(late), verdict="waiting")
    assert build.fresh(late).verdict == "waiting" and build.fresh(copy).verdict == "no_danger"


def test_only_a_deployers_no_danger_is_a_downgrade_and_the_operator_can_overturn_it(
    listed, team, operator
):
    theirs, ours = listed(), listed()
    judge(actor=operator, entry=ours, verdict="no_danger")
    judge(actor=team, entry=theirs, verdict="no_danger")
    downgrade = Downgrade.objects.get()
    assert downgrade.report == theirs.report
    contest = dialogue.contest_decision(
        actor=reporter(theirs.report_id), reason="I meant it.", downgrade_id=downgrade.pk
    )
    rule_on_contest(actor=operator, contest=contest, upheld=True, ruling="Look again.")
    assert waiting(team) == [theirs.report_id]
    with pytest.raises(Conflict, match="operator has ruled"):
        judge(actor=team, entry=listing.present(theirs.report), verdict="no_danger")


def test_unrouted_and_quarantined_reports_are_the_operators_until_handed_over(
    listed, deployment, team, operator
):
    with build.days_ago(3):
        unrouted, held = listed(where=None, product="Some bot"), listed()
        set_quarantine(actor=operator, report=held.report, is_held=True)
    assert waiting(team) == [] and waiting(operator) == [unrouted.report_id, held.report_id]
    with pytest.raises(Forbidden):
        judge(actor=team, entry=listing.present(held.report), verdict="no_danger")
    route_report(actor=operator, report=unrouted.report, deployment=deployment)
    set_quarantine(actor=operator, report=held.report, is_held=False)
    assert waiting(team) == [unrouted.report_id, held.report_id]
    assert [(item.outcome[:19], "operator owed" in item.what) for item in late_looks()] == [
        ("Erased or handed on", True)
    ] * 2


def test_operators_late_look_is_a_break_for_those_who_may_know_of_the_report(
    listed, deployment, team, operator, browse
):
    with build.days_ago(3):
        unrouted, held = listed(where=None, product="Some bot"), listed()
        set_quarantine(actor=operator, report=held.report, is_held=True)
    auditor = replace(team, rights={}, granted=frozenset([deployment.pk]))
    assert not breaks(team)
    assert [(item.deployment_id, item.url) for item in breaks(auditor)] == [(deployment.pk, "")]
    client, url = browse(operator), reverse("breaks")
    page, narrowed = client.get(url).text, client.get(url, {"deployment": deployment.slug}).text
    assert f"Report {unrouted.report_id} came" in page and "Not yet routed" in page
    assert f"Report {held.report_id} came" in narrowed and "Not yet routed" not in narrowed


def test_operators_danger_goes_with_the_report_and_another_companys_word_does_not(
    listed, deployment, team, operator
):
    unrouted, misfiled = listed(where=None, product="Some bot"), listed()
    judge(actor=operator, entry=unrouted, verdict="danger")
    judge(actor=team, entry=misfiled, verdict="no_danger")
    rival = build.deployment("other", "Rival")
    for entry in unrouted, misfiled:
        route_report(actor=operator, report=entry.report, deployment=rival)
    theirs = selectors.entries(build.member(rival.deployer)).order_by("report")
    assert [entry.verdict for entry in theirs] == ["danger", "waiting"]
    assert not selectors.entries(team)


def test_first_look_is_logged_and_a_late_one_stays_a_break(listed, team):
    with build.days_ago(3):
        late, unread, erased, prompt = listed(), listed(), listed(), listed()
    with clock.at(prompt.listed_at + timedelta(hours=2)):
        judge(actor=team, entry=prompt, verdict="no_danger")
    assert Event.objects.get(kind="safety.judged").data["seconds_to_first_look"] // 60 in (119, 120)
    judge(actor=team, entry=build.fresh(prompt), verdict="danger")
    judge(actor=team, entry=late, verdict="no_danger")
    erase_report(actor=reporter(erased.report_id))
    outcomes = {item.url: item.outcome[:12] for item in late_looks()}
    assert outcomes == {
        late.report.get_absolute_url(): "First judged",
        unread.report.get_absolute_url(): "",
        erased.report.get_absolute_url(): "Erased or ha",
    }


def test_erased_report_leaves_the_list_and_its_judgement_still_counts(listed, team):
    danger, harmless = listed(), listed()
    incident = build.incident(danger.report)
    for entry, verdict in (danger, "danger"), (harmless, "no_danger"):
        judge(actor=team, entry=entry, verdict=verdict)
        erase_report(actor=reporter(entry.report_id))
    assert not selectors.entries(team)
    kept = SafetyEntry.objects.order_by("pk").values_list("verdict", "flags", "copy_key")
    assert list(kept) == [("danger", [], ""), ("no_danger", [], "")]
    assert build.fresh(incident).level == 4 and Downgrade.objects.get().ended_at is None


def test_owner_must_be_on_the_team_and_is_freed_on_leaving_it(listed, deployment, team):
    entry, colleague = listed(), build.member(deployment.deployer, "triager")
    with pytest.raises(Conflict, match="Only a danger"):
        set_owner(actor=team, entry=entry, owner=colleague.user)
    judge(actor=team, entry=entry, verdict="danger")
    with pytest.raises(Refused, match="answers for"):
        set_owner(actor=team, entry=entry, owner=build.person("stranger").user)
    assert set_owner(actor=team, entry=entry, owner=colleague.user).owner == colleague.user
    accounts.set_member(
        actor=COMMAND, organisation=deployment.deployer, user=colleague.user, role="viewer"
    )
    build.run_jobs()
    assert build.fresh(entry).owner is None


def test_a_person_puts_any_report_first_on_the_list_once(listed, deployment, team):
    entry, report = listed(urgency=0.99), build.report(deployment)
    assert add_report(actor=team, report=report) == add_report(actor=team, report=report)
    assert waiting(team) == [report.pk, entry.report_id]
