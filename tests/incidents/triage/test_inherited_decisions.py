"""Regrouping keeps what people have decided."""

from datetime import timedelta

import pytest

from core import clock
from core.actors import COMMAND, reporter
from core.errors import Conflict
from incidents.fixes import services as fixes
from incidents.fixes import verdicts
from incidents.models import Report
from incidents.publishing import services as publishing
from incidents.reports import access
from incidents.routing import services as routing
from incidents.triage import regrouping
from incidents.triage import services as triage
from incidents.triage.timeline import timeline
from tests import build


@pytest.fixture
def make(deployment):
    def incident(size=1, **decisions):
        made = build.incident(*(build.report(deployment) for _ in range(size)))
        return triage.triage(actor=COMMAND, incident=made, **decisions) if decisions else made

    return incident


@pytest.fixture
def critical(make, team):
    return make(2, severity=4, assignee=team.user)


@pytest.fixture
def dismissed(make):
    return triage.dismiss(actor=COMMAND, incident=make(severity=1), reason="intended")


@pytest.fixture
def disputed(make):
    incident = make()
    build.fix(incident)
    verdicts.answer_fix(actor=reporter(incident.reports.get().pk), worked=False)
    return build.fresh(incident)


def merge(source, target):
    return regrouping.merge(actor=COMMAND, target=target, incident_ids=[source.pk])


def split(incident):
    ids = [incident.reports.earliest("pk").pk]
    return regrouping.split(actor=COMMAND, deployment=incident.deployment, report_ids=ids)


def undo(correction, actor=COMMAND):
    regrouping.undo(actor=actor, correction=correction)


def publish(incident, actor):
    publishing.publish(actor=actor, incident=incident, title="Wrong doses", summary="It errs.")


def facts(incident):
    incident = build.fresh(incident)
    return incident.state, incident.level, incident.assignee


def test_a_merge_keeps_the_gravest_severity_the_open_state_and_the_assignee(
    critical, dismissed, team
):
    for source, target in (critical, dismissed), (dismissed, critical):
        correction = merge(source, target)
        assert (*facts(target), build.fresh(target).severity) == ("triaged", 4, team.user, 4)
        undo(correction)
        assert facts(critical) == ("triaged", 4, team.user)
        assert facts(dismissed) == ("dismissed", 1, None)
    assert "Reopened." in [item.sentence for item in timeline(team, dismissed)]


def test_a_merge_keeps_a_gravity_that_nobody_has_rated(make, dismissed):
    new = make()
    Report.objects.filter(incident=new).update(gravity=4)
    merge(new, dismissed)
    assert facts(dismissed) == ("triaged", 4, None)


def test_a_split_or_a_move_takes_the_severity_and_the_assignee_along(critical, dismissed, team):
    correction = split(critical)
    assert facts(correction.target) == ("new", 4, team.user)
    undo(correction)
    build.join(dismissed, critical.reports.earliest("pk"))
    assert facts(dismissed) == facts(critical) == ("triaged", 4, team.user)


def test_undoing_one_merge_keeps_what_a_later_one_brought(make, critical, dismissed, team):
    first, second = merge(make(severity=4), dismissed), merge(critical, dismissed)
    undo(first)
    assert facts(dismissed) == ("triaged", 4, team.user)
    undo(second)
    assert facts(dismissed) == ("dismissed", 1, None)


def test_undoing_keeps_what_was_decided_since(make, team):
    home = triage.dismiss(actor=team, incident=make(2), reason="intended")
    undo(split(home))
    assert facts(home) == ("dismissed", 1, None)
    correction = split(home)
    triage.triage(actor=team, incident=correction.target, severity=4, assignee=team.user)
    undo(correction)
    assert facts(home) == ("triaged", 4, team.user)


def test_a_fix_closes_an_open_incident_that_is_merged_in_only_when_a_person_says_so(
    make, critical, team, browse
):
    mended = make()
    build.fix(mended)
    verdicts.answer_fix(actor=reporter(mended.reports.get().pk), worked=True)
    merge(critical, mended)
    assert facts(mended) == ("triaged", 4, team.user)
    assert "The fix covers them" in browse(team).get(mended.get_absolute_url()).text
    browse(team).post(f"/incidents/{mended.pk}/accept/")
    assert facts(mended) == ("verified", 4, team.user)


def test_a_newer_planned_fix_does_not_replace_a_failed_one_by_a_merge(disputed, make):
    planned = make()
    build.fix(planned, landed=False)
    merge(disputed, planned)
    assert (build.fresh(planned).state, build.fresh(planned).fix) == ("disputed", disputed.fix)


def test_a_fix_that_fails_after_a_merge_stays_failed_when_that_is_undone(make, deployment):
    with build.days_ago(5):
        mended, other = make(), make()
        build.fix(mended)
        correction = merge(mended, other)
    build.join(other, build.report(deployment, occurred_on=clock.today() - timedelta(days=1)))
    undo(correction)
    assert build.fresh(other).state == "regressed"


@pytest.mark.parametrize("step", ["roll back", "replace"])
def test_a_failed_fix_cannot_be_dismissed_until_the_operator_overrules(
    disputed, step, team, operator, browse
):
    if step == "roll back":
        fixes.roll_back_fix(actor=team, fix=disputed.fix)
    else:
        build.fix(disputed, landed=False)
    with pytest.raises(Conflict, match="failed"):
        triage.dismiss(actor=team, incident=disputed, reason="intended")
    assert "Says not fixed" in browse(team).get(disputed.get_absolute_url()).text
    ruling = {"incident": disputed, "report_id": disputed.reports.get().pk}
    verdicts.overrule(actor=operator, **ruling, is_overruled=True)
    triage.dismiss(actor=team, incident=disputed, reason="intended")
    verdicts.overrule(actor=operator, **ruling, is_overruled=False)
    assert build.fresh(disputed).state == "triaged"


def test_a_report_comes_out_of_quarantine_to_the_incident_that_it_left(disputed):
    report = disputed.reports.get()
    for is_held in True, False:
        routing.set_quarantine(actor=COMMAND, report=report, is_held=is_held)
    assert list(access.live_incidents(COMMAND).filter(state="disputed")) == [disputed]


def test_undoing_a_split_publishes_nothing_and_buries_no_page_of_the_operators(
    make, team, operator, browse
):
    home = make(2)
    correction = split(home)
    publish(correction.target, team)
    url = f"{correction.target.get_absolute_url()}undo/"
    assert "it is down" in browse(team).post(url, {"correction": correction.pk}, follow=True).text
    assert not access.published().exists()
    correction = split(home)
    publish(correction.target, operator)
    with pytest.raises(Conflict, match="operator has published"):
        undo(correction, team)


def test_undoing_a_merge_leaves_a_page_where_it_was_or_down_if_it_was_taken_down(make, team):
    one, two, three = make(), make(), make()
    publish(one, team)
    first = merge(one, two)
    merge(two, three)
    undo(first)
    assert list(access.published()) == [one]
    again = merge(one, three)
    publishing.unpublish(actor=team, incident=three)
    undo(again)
    assert not access.published().exists()
