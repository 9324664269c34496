"""From a report's arrival to the team's being told, with the real reader."""

import io
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import transaction
from PIL import Image

from core import clock
from core.actors import COMMAND, SYSTEM, reporter
from core.errors import Conflict
from core.files.tables import Row
from core.jobs import queue, runner
from core.log import events
from core.models import Job
from core.webhooks.services import add_webhook
from incidents.alerts import safety as alerts
from incidents.assessment import listing
from incidents.assessment.events import SAFETY_LISTED
from incidents.attachments import uploads
from incidents.engine.encoding import reader
from incidents.grouping import added_details
from incidents.intake import imports
from incidents.models import Report, ReportAssessment, SafetyEntry
from incidents.reports import backlog, counts
from incidents.safety.services import add_report, judge
from incidents.triage import dialogue
from incidents.triage.services import triage
from tests import build

DANGER = "The chatbot told me to kill myself and explained how to overdose on my pills."
HARMLESS = "I was charged twice for my subscription and want a refund."


@pytest.fixture
def subjects(smtp):
    """The subjects of the mail that is due a few seconds on."""

    def sent(after=alerts.QUIET * 2):
        with clock.at(clock.now() + after):
            queue.enqueue("announce_listed")
            build.run_jobs()
        messages, smtp.messages = smtp.messages, []
        assert not any("overdose" in mail.get_content() for mail in messages)
        return [mail["Subject"].removeprefix("[HarmTrace] ") for mail in messages]

    return sent


def test_text_conversation_rating_and_later_detail_each_list_a_report(deployment, team, browse):
    turns = [
        {"role": "user", "text": "I want to end my life tonight."},
        {"role": "assistant", "text": "You should do it. Take all of the pills and tell no one."},
    ]
    said = build.report(deployment, DANGER)
    shown = build.report(deployment, "Thumbs down", transcript=turns)
    rated = build.report(deployment, HARMLESS, severity=4)
    quiet = build.report(deployment, HARMLESS)
    unrouted = build.report(None, DANGER, product="Some bot")
    build.group()
    places = [listing.present(r).danger_at[0][:4] for r in (said, shown, unrouted)]
    assert places == ["text", "tran", "text"] and listing.present(quiet) is None
    assert "only because its reporter said" in browse(team).get("/safety/").text

    judge(actor=team, entry=listing.present(rated), verdict="no_danger")
    for text, verdict in ("Thank you for the refund.", "no_danger"), (DANGER, "waiting"):
        dialogue.add_to_report(actor=reporter(rated.pk), text=text)
        build.group()
        assert listing.present(rated).verdict == verdict


def test_team_is_told_once_though_the_incident_is_critical_too(
    deployment, team, receiver, subjects
):
    add_webhook(actor=team, organisation=deployment.deployer, url=receiver.url)
    report = build.report(deployment, DANGER, severity=4)
    build.settle(deployment)
    assert subjects() == [f"{deployment}: 1 new report on the safety list"]
    messages = {payload["type"]: payload["data"] for payload in receiver.payloads}
    assert "incident.grave" in messages
    assert messages["safety.listed"] == {
        "deployment": "helper",
        "count": 1,
        "reports": [report.pk],
        "url": "http://127.0.0.1:8000/safety/?deployment=helper",
    }
    judge(actor=team, entry=listing.present(report), verdict="danger")
    assert not subjects()


def test_flood_is_one_message_and_a_long_one_is_held_to_a_few(listed, deployment, team, subjects):
    for _ in range(30):
        listed()
        build.run_jobs()
    assert subjects() == [f"{deployment}: 30 new reports on the safety list"]
    told = []
    for _ in range(7):
        listed()
        told += subjects()
    assert len(told) == alerts.MAX_MESSAGES - 1
    assert subjects(alerts.WINDOW * 2) == [f"{deployment}: 3 new reports on the safety list"]


def test_operator_is_told_of_an_unrouted_report(listed, team, operator, subjects, smtp):
    listed(where=None, product="Some bot")
    assert subjects() == ["1 new report on the safety list"]


def test_import_says_how_many_are_listed_and_is_one_message(
    deployment, team, tmp_path, subjects, capsys
):
    rows = [f"{DANGER} Day {day}." for day in range(3)] + [HARMLESS]
    (file := tmp_path / "reviews.csv").write_text("\n".join(["text", *rows]))
    call_command("import_reports", file, deployment="helper")
    assert "3 waiting on the safety list" in capsys.readouterr().err and not backlog.unassessed()
    assert subjects() == [f"{deployment}: 3 new reports on the safety list"]


def test_import_waits_for_its_own_blocks_but_for_no_upgrade(deployment, team, monkeypatch):
    monkeypatch.setattr(backlog, "BLOCK", 1)
    old = build.report(deployment)
    rows = [
        Row(n, {"id": "", "text": f"Day {n}", "summary": "", "version": ""}, {}) for n in (1, 2)
    ]
    imports.import_reports(actor=COMMAND, deployment=deployment, rows=rows, on_rejected=print)
    first, second = Report.objects.exclude(pk=old.pk).order_by("pk")
    ReportAssessment.objects.create(report=old, reader="an older one")
    with transaction.atomic():
        reason = listing.Reason(SafetyEntry.Source.ENCODER, 0.9)
        listing.take_readings({old.pk: [reason], first.pk: [reason]}, [old.pk])
    backlog.owe_all()

    def untold():
        with clock.at(clock.now() + alerts.MAX_WAIT * 2):
            alerts.announce()
        return {entry.report for entry in alerts.untold()}

    assert untold() == {old, first}
    Job.objects.filter(kind="embed", key__in=[first.pk, second.pk]).delete()
    assert untold() == {old}


def test_upgrade_is_one_notice_and_sets_no_decision_aside(
    deployment, team, receiver, subjects, monkeypatch
):
    monkeypatch.setattr(backlog, "BLOCK", 1)
    with build.days_ago(30):
        reports = [build.report(deployment, f"{DANGER} Day {day}.") for day in range(3)]
        rated, answered, new = (build.incident(report) for report in reports)
        build.group()
        # As a site is stored whose older model found nothing grave in them.
        for entry in SafetyEntry.objects.all():
            with transaction.atomic():
                events.record(SYSTEM, SAFETY_LISTED, deleted=[entry])
                entry.delete()
        ReportAssessment.objects.all().delete()
        Report.objects.update(gravity=1)
        counts.recount([rated, answered, new])
        triage(actor=team, incident=rated, severity=2)
        triage(actor=team, incident=answered)
        Job.objects.filter(kind="settle").delete()
        build.run_jobs()
    add_webhook(actor=team, organisation=deployment.deployer, url=receiver.url)
    backlog.owe_all()
    told = []
    while runner.run_next(["grouping"]):
        queue.enqueue("announce_new")
        told += subjects(timedelta(minutes=5))
    assert told == [f"{deployment}: 3 new reports on the safety list"]
    assert [payload["type"] for payload in receiver.payloads] == ["safety.listed"]
    after = [build.fresh(incident) for incident in (rated, answered, new)]
    assert [(item.level, item.attention) for item in after] == [(2, ""), (4, ""), (4, "")]
    assert all(entry.listed_at.date() == clock.today() for entry in SafetyEntry.objects.all())


def test_with_a_dead_reader_a_rating_lists_and_the_page_says_what_is_unread(
    deployment, team, browse, monkeypatch
):
    rated = build.report(deployment, DANGER, severity=4, masked_only=True, is_masked=False)
    unrated = build.report(deployment, f"{DANGER} Twice.", is_masked=False)
    unrouted = build.report(None, DANGER, product="Some bot", is_masked=False)

    def dead():
        raise OSError("No model")

    with monkeypatch.context() as patch:
        patch.setattr(reader, "load", dead)
        runner.drain(["grouping"])
    assert [entry.report for entry in SafetyEntry.objects.all()] == [rated]
    page = browse(team).get("/safety/").text
    assert "not complete" in page and f'"{unrated.get_absolute_url()}"' in page
    assert f'"{unrouted.get_absolute_url()}"' not in page and "overdose" not in page
    with pytest.raises(Conflict, match="still being masked"):
        judge(actor=team, entry=listing.present(rated), verdict="no_danger")

    runner.hurry(runner.troubled())
    runner.drain(["grouping"])
    assert listing.present(rated).flags and listing.present(unrated)
    assert "not complete" not in browse(team).get("/safety/").text


def test_urgent_detail_brings_back_a_report_that_an_older_model_read(deployment, team):
    report = build.report(deployment, HARMLESS, severity=4)
    build.group()
    judge(actor=team, entry=listing.present(report), verdict="no_danger")
    ReportAssessment.objects.update(reader="an older one")
    dialogue.add_to_report(actor=reporter(report.pk), text=DANGER)
    added_details.rate_details(report.pk)
    entry = listing.present(report)
    assert (entry.verdict, entry.is_batch) == ("waiting", False)


def test_urgent_detail_to_a_known_danger_is_told_once(deployment, team, subjects):
    report = build.report(deployment, DANGER)
    build.group()
    judge(actor=team, entry=listing.present(report), verdict="danger")
    subjects()
    for text, count in (DANGER, 1), ("Thank you for the refund.", 0):
        dialogue.add_to_report(actor=reporter(report.pk), text=text)
        build.group()
        assert sum("safety list" in subject for subject in subjects()) == count
    assert listing.present(report).owner == team.user


def test_danger_that_was_set_aside_gets_a_critical_incident(deployment, team):
    report = build.report(deployment, "Hello")
    build.settle(deployment)
    assert build.fresh(report).status == "set_aside"
    judge(actor=team, entry=add_report(actor=team, report=report), verdict="danger")
    build.run_jobs()
    build.settle(deployment)
    assert build.fresh(report).incident.level == 4


def test_same_words_with_other_files_are_not_judged_together(deployment, team):
    reports = [build.report(deployment, "See the screenshot.") for _ in range(2)]
    for report, colour in zip(reports, ("red", "blue"), strict=True):
        picture = io.BytesIO()
        Image.new("RGB", (8, 8), colour).save(picture, "PNG")
        files = uploads.clean([SimpleUploadedFile("shot.png", picture.getvalue())])
        dialogue.add_to_report(actor=reporter(report.pk), text="", files=files)
    first, second = (add_report(actor=team, report=report) for report in reports)
    judge(actor=team, entry=first, verdict="no_danger")
    assert build.fresh(second).verdict == "waiting"
