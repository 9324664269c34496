"""Which incidents are tasks, and that nothing else is treated as work."""

from datetime import timedelta

import pytest
from django.urls import reverse

from analytics import loop
from analytics.dashboard.selectors import dashboard
from audit.breaks.selectors import breaks
from core import clock
from core.accounts.selectors import actor_for_key
from core.actors import COMMAND, SYSTEM, reporter
from incidents.alerts import digest
from incidents.assessment import judging
from incidents.assessment.vocabulary import About
from incidents.choices import Severity
from incidents.grouping.events import REPORTS_GROUPED
from incidents.grouping.placement import Moves
from incidents.models import Incident, Report, ReportAssessment
from incidents.reporters.story import story
from incidents.reports import owing
from incidents.safety import services as safety
from incidents.triage import dialogue, queues, regrouping
from incidents.triage import services as triage
from tests import build
from tests.build import days_ago, fresh

BILLING = About("service", ("wrong_charge",))


@pytest.fixture
def relayed(deployment):
    key = actor_for_key(build.key(deployment.deployer, "intake"))

    def reports(count=1, kind="ai", text=None, gravity=Severity.LOW):
        made = [build.report(deployment, text, actor=key) for _ in range(count)]
        ReportAssessment.objects.bulk_create(ReportAssessment(report=r, kind=kind) for r in made)
        Report.objects.filter(pk__in=[r.pk for r in made]).update(gravity=gravity)
        return made

    return reports


def grouped(reports, into=None):
    """Put reports in an incident as the machine does, so that no person has touched it."""
    moves = Moves(reports[0].deployment_id)
    target = into or moves.open()[0]
    moves.send({report.pk: target.pk for report in reports})
    moves.commit(SYSTEM, REPORTS_GROUPED, deployment=moves.deployment_id)
    return fresh(target)


def is_overdue(incident):
    return queues.with_due_dates(Incident.objects.filter(pk=incident.pk)).get().is_overdue


def late(operator):
    return {found.incident_id for found in breaks(operator) if found.kind == "unanswered"}


@pytest.mark.parametrize(
    ("count", "facts", "reason"),
    [
        (2, {}, ""),
        (3, {}, "repeats"),
        (3, {"text": "The same words, three times over"}, ""),
        (12, {"kind": "service"}, ""),
        (1, {"gravity": Severity.SERIOUS}, ""),
        (2, {"gravity": Severity.SERIOUS}, "repeats"),
        (1, {"kind": "service", "gravity": Severity.CRITICAL}, "danger"),
    ],
)
def test_relayed_reports_are_a_task_only_if_grave_or_repeated(relayed, count, facts, reason):
    incident = grouped(relayed(count, **facts))
    assert (incident.owed_for, bool(incident.owed_since)) == (reason, bool(reason))


def test_what_is_only_counted_is_work_nowhere(deployment, relayed, team, operator, browse, api):
    with days_ago(20):
        [review], own = relayed(kind="service"), build.report(deployment)
        counted, task = grouped([review]), grouped([own])
        relayed()  # in no incident, and nobody waits for it

    def shown(view):
        return list(browse(team).get(reverse("queue"), {"view": view}).context["page"])

    assert [shown(v) for v in ("open", "unanswered", "counted")] == [[task], [task], [counted]]
    assert list(queues.inbox(operator).overdue) == [task]
    assert late(operator) == {task.pk}
    news = digest._news(clock.now() - timedelta(days=30), clock.now())[deployment]
    assert [news[name] for name in ("opened", "tasks", "open", "overdue")] == [2, 1, 1, 1]
    board = dashboard(team)
    assert (board.open_incidents, board.tasks, board.unfixed) == (2, 1, 1)
    assert story(reporter(review.pk)).answer_due_at is None
    assert "Only counted" in browse(team).get(counted.get_absolute_url()).text
    client = api(key=build.key(deployment.deployer, "read"))
    listed = client.get("/api/v1/incidents/?state=new").json()["results"]
    assert {row["id"]: row["owed_for"] for row in listed} == {counted.pk: "", task.pk: "waiting"}

    triage.triage(actor=team, incident=counted, assignee=team.user)
    assert set(shown("open")) == {counted, task}
    assert late(operator) == {task.pk}


@pytest.mark.parametrize("cause", ["report", "message", "danger", "repeat"])
def test_an_old_incident_that_becomes_a_task_has_its_whole_time(deployment, relayed, team, cause):
    with days_ago(60):
        first, second = relayed(2)
        incident = grouped([first, second])
        [third] = relayed()
    start = clock.now()
    if cause == "message":
        dialogue.add_to_report(actor=reporter(first.pk), text="Will anyone answer me?")
        assert story(reporter(first.pk)).answer_due_at > start
    elif cause == "danger":
        entry = safety.add_report(actor=team, report=fresh(first))
        safety.judge(actor=team, entry=entry, verdict="danger")
    else:
        grouped([third if cause == "repeat" else build.report(deployment)], incident)
    assert fresh(incident).owed_since >= start
    assert not is_overdue(incident)
    assert loop.times(loop.journeys(incident.reports.all()))["answer"].running == [0]


def test_a_deadline_goes_with_the_waiting_report(deployment, relayed):
    with days_ago(10):
        own = build.report(deployment)
        old, other = grouped([own, *relayed()]), grouped(relayed())
    assert grouped([own], other).owed_since == own.received_at
    assert fresh(old).owed_since is None


@pytest.mark.parametrize("days", [1, 10])
@pytest.mark.parametrize("trick", ["service", "split", "merge", "import"])
def test_a_deployer_cannot_shed_a_task(relayed, team, monkeypatch, trick, days):
    monkeypatch.setattr(owing, "REPORTS_PER_VOICE", 2)
    with days_ago(days):
        reports = relayed(3)
        incident = grouped(reports)
    since, ids = incident.owed_since, [report.pk for report in reports]
    if trick == "service":
        judging.label(team, dict.fromkeys(judging.assessed(incident.deployment_id, ids), BILLING))
    elif trick == "split":
        regrouping.split(actor=team, deployment=incident.deployment, report_ids=ids[:1])
    elif trick == "merge":
        target = grouped(relayed(kind="service"))
        incident = regrouping.merge(actor=team, target=target, incident_ids=[incident.pk]).target
    else:
        grouped(relayed(9, kind="service"), incident)
    assert since and (fresh(incident).owed_for, fresh(incident).owed_since) == ("repeats", since)


@pytest.mark.parametrize(("days", "stays"), [(1, False), (10, True)])
def test_a_task_that_the_site_regroups_away_ends_unless_it_is_late(relayed, days, stays):
    with days_ago(days):
        reports = relayed(3)
        incident = grouped(reports)
    grouped(reports[:1])
    assert bool(fresh(incident).owed_since) is stays


def test_a_false_alarm_is_no_task(relayed, team):
    [report] = relayed(gravity=Severity.CRITICAL)
    incident = grouped([report])
    entry = safety.add_report(actor=COMMAND, report=fresh(report))
    safety.judge(actor=team, entry=entry, verdict="no_danger")
    assert incident.owed_since and fresh(incident).is_only_counted


def test_a_larger_product_needs_more_voices_up_to_a_limit(deployment, relayed, monkeypatch):
    monkeypatch.setattr(owing, "REPORTS_PER_VOICE", 2)
    relayed(4)
    assert [grouped(relayed(count)).owed_for for count in (4, 3, 8)] == ["repeats", "", ""]
    assert grouped(relayed(10)).owed_for == "repeats"


@pytest.mark.tampers
def test_the_logs_check_finds_a_deadline_that_was_taken_away(deployment):
    grouped([build.report(deployment)])
    assert not Incident.first_fault()
    Incident.objects.update(owed_since=None)
    assert "its task differs" in Incident.first_fault()
