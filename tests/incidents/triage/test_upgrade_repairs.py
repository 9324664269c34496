"""What 0.1.0 lost comes back from the log. Each scene is set by switching today's rule off."""

import pytest

from core.actors import COMMAND, reporter
from core.jobs import queue
from core.log import events
from core.models import Event
from incidents.fixes import services as fixes
from incidents.fixes import verdicts
from incidents.models import Evidence, Incident, Report
from incidents.models.incidents import ReportReview
from incidents.publishing import services as publishing
from incidents.triage import contests, dialogue, inherited_decisions, regrouping, regrouping_undo
from incidents.triage import services as triage
from incidents.triage.events import CONTEST_RULED
from tests import build


def mend():
    ReportReview.objects.all().delete()
    queue.kinds["mend_decisions"].handler("")
    count = Event.objects.count()
    queue.kinds["mend_decisions"].handler("")
    assert Event.objects.count() == count


def facts(incident):
    incident = build.fresh(incident)
    return incident.state, incident.level, incident.assignee


@pytest.fixture
def reports(deployment):
    return [build.report(deployment) for _ in range(2)]


@pytest.fixture
def burial(reports, team):
    """The merge of an open critical incident into a dismissed low one."""
    critical, low = map(build.incident, reports)
    triage.triage(actor=team, incident=critical, severity=4, assignee=team.user)
    triage.triage(actor=team, incident=low, severity=1)
    triage.dismiss(actor=team, incident=low, reason="intended")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inherited_decisions, "carried", lambda *given: {})
        return regrouping.merge(actor=team, target=low, incident_ids=[critical.pk])


def test_what_a_merge_buried_comes_back_and_the_merge_can_still_be_undone(burial, team):
    mend()
    assert facts(burial.target) == ("triaged", 4, team.user)
    regrouping.undo(actor=team, correction=burial)
    assert facts(burial.target) == ("dismissed", 1, None)


def test_what_a_person_decided_after_the_merge_stands(burial, team):
    triage.reopen(actor=team, incident=burial.target)
    triage.triage(actor=team, incident=burial.target, severity=2)
    triage.dismiss(actor=team, incident=burial.target, reason="intended")
    mend()
    assert facts(burial.target) == ("dismissed", 2, team.user)


@pytest.mark.tampers
def test_an_incident_that_was_tampered_with_is_not_logged_again(burial):
    Incident.objects.filter(pk=burial.target_id).update(title="Forged")
    count = Event.objects.count()
    mend()
    assert Event.objects.count() == count


def test_a_lowering_covers_only_the_reports_that_were_there(reports, team):
    Report.objects.update(gravity=4)
    incident = triage.triage(actor=team, incident=build.incident(reports[0]), severity=1)
    mend()
    assert facts(incident)[1] == 1
    build.join(incident, reports[1])
    Incident.objects.update(gravity_seen=4, reported_level=1, attention="")
    mend()
    assert (facts(incident)[1], build.fresh(incident).attention) == (4, "graver")
    assert [row.report for row in ReportReview.objects.all()] == reports[:1]


def test_a_failed_fix_that_was_rolled_back_and_dismissed_is_owed_again(reports, team):
    incident = build.incident(*reports)
    fix = build.fix(incident)
    verdicts.answer_fix(actor=reporter(reports[0].pk), worked=False)
    fixes.roll_back_fix(actor=team, fix=fix)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(verdicts, "against", lambda incident: Evidence.objects.none())
        triage.dismiss(actor=team, incident=incident, reason="intended")
    mend()
    assert (build.fresh(incident).state, build.fresh(incident).fix) == ("fix_planned", fix)


def test_a_page_that_undoing_a_split_handed_on_comes_down(reports, team, deployment):
    def hand_on(actor, target, heir):
        heir.publication = target.publication

    home = build.incident(*reports)
    split = regrouping.split(actor=team, deployment=deployment, report_ids=[reports[0].pk])
    publishing.publish(actor=team, incident=split.target, title="Crashes", summary="It does.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regrouping_undo, "_dissolve", hand_on)
        regrouping.undo(actor=team, correction=split)
    assert build.fresh(home).publication
    mend()
    assert build.fresh(home).publication is None


def test_opposite_rulings_on_one_dismissal_become_one(reports):
    triage.dismiss(actor=COMMAND, incident=build.incident(*reports), reason="intended")
    first, second = (
        dialogue.contest_decision(actor=reporter(report.pk), reason="No.") for report in reports
    )
    contests.rule_on_contest(actor=COMMAND, contest=first, upheld=True, ruling="Right.")
    second.upheld = False
    events.save(COMMAND, CONTEST_RULED, second, "ruling")
    mend()
    assert build.fresh(second).upheld
