"""Buttons, keys and the queue's decisions, sent from a page that no longer says what is so."""

import pytest
from lxml import html

from core.actors import reporter
from incidents.fixes import verdicts
from incidents.grouping import added_details
from incidents.models import Report
from incidents.triage import dialogue, regrouping
from incidents.triage import services as triage
from tests import build
from tests.forms import Page


def critical(deployment):
    report = build.report(deployment)
    Report.objects.filter(pk=report.pk).update(gravity=4)
    return report


def button(desk, url, label):
    """Load the page now. Gives a function that presses the button."""
    [found, *_] = html.fromstring(desk.get(url).text).xpath(f"//button[contains(., '{label}')]")
    form = next(found.iterancestors("form"))
    values = dict(form.form_values())
    if found.get("name"):
        values[found.get("name")] = found.get("value")
    return lambda **ticked: desk.post(form.action, values | ticked, follow=True)


@pytest.fixture
def incident(deployment):
    return build.incident(build.report(deployment))


@pytest.fixture
def desk(browse, team):
    return browse(team)


@pytest.mark.parametrize("label", ["Low", "Works as intended"])
def test_the_queue_neither_lowers_nor_dismisses_an_unseen_critical(desk, incident, label):
    press = button(desk, "/queue/", label)
    build.join(incident, critical(incident.deployment))
    assert "changed while your page was open" in press(incidents=incident.pk).text
    assert (build.fresh(incident).level, build.fresh(incident).state) == (4, "new")
    button(desk, "/queue/", label)(incidents=incident.pk)
    assert build.fresh(incident).state != "new"


def test_the_queue_keeps_a_colleagues_assignee_and_takes_other_decisions(desk, incident):
    other = build.member(incident.deployment.deployer, "triager")
    take, rate = button(desk, "/queue/", "Me "), button(desk, "/queue/", "Serious")
    triage.triage(actor=other, incident=incident, assignee=other.user)
    take(incidents=incident.pk)
    rate(incidents=incident.pk)
    assert (build.fresh(incident).assignee, build.fresh(incident).severity) == (other.user, 3)


def test_a_key_overwrites_no_severity_and_its_form_returns_whole(desk, incident, team):
    url = incident.get_absolute_url()
    press = button(desk, url, "Low")
    triage.triage(actor=team, incident=incident, severity=4, domain=2, assignee=team.user)
    answer = press()
    assert (answer.status_code, build.fresh(incident).severity) == (409, 4)
    Page(desk, f"{url}triage/", response=answer).send()
    saved = build.fresh(incident)
    assert (saved.severity, saved.domain, saved.assignee) == (1, 2, team.user)


def test_a_critical_detail_is_not_lowered_unseen(desk, deployment):
    report = critical(deployment)
    incident = build.incident(report)
    press = button(desk, incident.get_absolute_url(), "Low")
    detail = dialogue.add_to_report(actor=reporter(report.pk), text="She is in hospital now.")
    added_details._store(report.pk, {detail.pk: 4})
    assert (press().status_code, build.fresh(incident).level) == (409, 4)


def test_a_dismissal_drops_no_fix_that_was_recorded_meanwhile(desk, incident):
    page = Page(desk, f"{incident.get_absolute_url()}dismiss/")
    fix = build.fix(incident, landed=False)
    assert (page.send(reason="intended").status_code, build.fresh(incident).fix) == (409, fix)


def test_only_what_the_page_showed_is_marked_as_read(desk, incident, deployment, team):
    triage.triage(actor=team, incident=incident, severity=2)
    build.join(incident, build.report(deployment))
    press = button(desk, incident.get_absolute_url(), "Mark as read")
    build.join(incident, build.report(deployment))
    assert (press().status_code, incident.reports.filter(review=None).count()) == (409, 2)
    button(desk, incident.get_absolute_url(), "Mark as read")()
    assert not incident.reports.filter(review=None).exists()


def test_a_fix_is_accepted_only_for_what_the_page_showed(desk, incident, deployment, team):
    def merge_in(report):
        other = triage.triage(actor=team, incident=build.incident(report))
        regrouping.merge(actor=team, target=incident, incident_ids=[other.pk])

    others = [build.report(deployment) for _ in range(2)]
    build.fix(incident)
    merge_in(others[0])
    press = button(desk, incident.get_absolute_url(), "The fix covers them")
    merge_in(others[1])
    assert (press().status_code, build.fresh(incident).state) == (409, "triaged")
    button(desk, incident.get_absolute_url(), "The fix covers them")()
    assert build.fresh(incident).state == "fix_landed"


def test_a_colleagues_judgement_of_a_recurrence_stands(desk, incident, deployment, team):
    build.fix(incident)
    build.join(incident, late := build.report(deployment))
    press = button(desk, incident.get_absolute_url(), "It was before")
    verdicts.judge_recurrence(actor=team, incident=incident, report_id=late.pk, recurred=True)
    assert (press().status_code, build.fresh(incident).state) == (409, "regressed")
    button(desk, incident.get_absolute_url(), "Correct the judgement")()
    assert build.fresh(incident).state == "fix_landed"
