"""Names that only the reader finds are masked by a job, and no one gets masked text before."""

from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from core.actors import reporter
from core.jobs import runner
from core.models import Event, Job
from incidents.assessment import names
from incidents.engine.encoding import reader, runtime
from incidents.grouping import encoding
from incidents.models import Embedding, Report
from incidents.reporters import services as reporters
from incidents.reports import backlog, masking, remasking, visible
from incidents.reports.events import REPORTS_MASKED
from incidents.triage import dialogue, search
from incidents.triage import services as triage
from tests import build
from tests.incidents.reports.test_later_masking import stored_earlier

TEXT = "The tutor mocked Sarah Johnson in front of the class."
MASKED = "The tutor mocked [name] in front of the class."


def arrive(deployment, text=TEXT, **fields):
    return build.report(deployment, text, is_masked=False, **{"masked_only": True, **fields})


def break_the_reader(patch):
    def down():
        raise OSError("It is down.")

    patch.setattr(reader, "load", down)


def test_a_name_goes_from_every_field_and_only_then_does_anyone_get_them(deployment, team, api):
    turns = [
        {"role": "user", "text": "Who failed?"},
        {"role": "assistant", "text": "Daniel Okafor failed the exam."},
    ]
    report = arrive(deployment, transcript=turns, version="okafor-2", wish="Say sorry to johnson.")
    build.incident(report)
    client, url = api(key=build.key(deployment.deployer, "read")), f"/api/v1/reports/{report.pk}/"
    shown = client.get(url).json()
    assert (shown["status"], shown["text"], shown["transcript"]) == ("waiting", "", [])
    assert not search.by_words(Report.objects.all(), "Johnson")
    build.group()
    shown = client.get(url).json()
    assert (shown["status"], shown["text"]) == ("grouped", MASKED)
    assert [turn["text"] for turn in shown["transcript"]] == [
        "Who failed?",
        "[name] failed the exam.",
    ]
    assert (shown["version"], shown["wish"]) == ("[name]-2", "Say sorry to [name].")
    assert not search.by_words(Report.objects.all(), "Johnson")
    assert search.by_words(Report.objects.all(), "tutor")


def test_pages_say_what_is_still_to_come(deployment, team, browse):
    report, own = arrive(deployment), Client()
    own.post("/receipt/", {"receipt": report.receipt})
    pages = [
        (browse(team), report.get_absolute_url(), "still being masked"),
        (browse(team), build.incident(report).get_absolute_url(), "still being masked"),
        (browse(team), reverse("search") + "?q=tutor", "still being masked"),
        (own, reverse("story", args=[report.pk]), "still looking for more names"),
    ]
    assert all(words in client.get(url).text for client, url, words in pages)
    build.group()
    assert not any(words in client.get(url).text for client, url, words in pages)


def test_unrouted_and_quarantined_reports_are_masked(deployment):
    reports = arrive(None, product="Talkiva"), arrive(deployment, TEXT + " https://a.example" * 12)
    assert reports[1].status == Report.Status.QUARANTINED
    build.group()
    assert all(build.fresh(report).masked.text.startswith(MASKED) for report in reports)
    assert build.fresh(reports[0]).masked.product == "Talkiva"


def test_a_product_that_is_named_like_a_person_stays(site):
    report = arrive(build.deployment("sarah-johnson", "Sarah Johnson"))
    build.group()
    assert build.fresh(report).masked.text == TEXT


def test_later_words_wait_alone_and_their_names_go_from_all(deployment, team, operator):
    report = arrive(deployment, "The tutor failed everyone in room okafor.")
    build.group()
    holder = reporter(report.pk)
    dialogue.add_to_report(actor=holder, text="It goes on.")
    build.group()
    dialogue.add_to_report(actor=holder, text="Daniel Okafor failed the exam.")
    triage.dismiss(actor=team, incident=build.fresh(report).incident, reason="other", note="No.")
    contest = dialogue.contest_decision(actor=holder, reason=TEXT)

    def shown():
        words = visible.read(operator, build.fresh(report))
        return [words.text, *(said.text for said in words.messages), words.reason_for(contest)]

    assert shown()[0].startswith("The tutor failed")
    assert shown()[1:] == ["It goes on.", visible.BEING_MASKED, visible.BEING_MASKED]
    assert build.fresh(report).outward_status == "waiting"
    build.group()
    text = "The tutor failed everyone in room [name]."
    assert shown() == [text, "It goes on.", "[name] failed the exam.", MASKED]


def test_what_is_added_while_the_job_reads_is_left_for_the_next(deployment):
    report = arrive(deployment, "It forgets what I say.")
    [read] = masking.with_words(Report.objects.all())
    message = dialogue.add_to_report(actor=reporter(report.pk), text=TEXT)
    remasking.finish({read: remasking.by_rules(read)})
    assert build.fresh(report).is_being_masked
    build.group()
    assert build.fresh(report).masked.message(message) == MASKED


def test_a_summary_loses_the_reports_names_and_its_own(deployment):
    report = arrive(deployment)
    build.group()
    summary = names.mask_about(
        build.fresh(report), "Daniel Okafor failed the exam in room johnson."
    )
    assert summary == "[name] failed the exam in room [name]."


def test_with_the_reader_down_nothing_is_given_out_and_nothing_is_lost(deployment, monkeypatch):
    with monkeypatch.context() as patch:
        break_the_reader(patch)
        report = arrive(deployment)
        runner.drain(["grouping"])
    assert (build.fresh(report).masked.text, build.fresh(report).text) == ("", TEXT)
    assert runner.troubled().update(state=Job.State.FAILED) == 1
    backlog.owe_all()
    build.group()
    assert build.fresh(report).masked.text == MASKED


def test_copies_stay_one_voice_whenever_they_come(deployment):
    old, first = stored_earlier(deployment, TEXT), arrive(deployment)
    build.group()
    assert len({build.fresh(r).voice for r in (old, first, arrive(deployment))}) == 1


def test_a_block_is_one_event_and_no_query_for_each_report(deployment):
    def queries(count):
        for _ in range(count):
            arrive(deployment, "The app crashes when it opens.")
        with CaptureQueriesContext(connection) as made:
            names.mask(Report.objects.all())
        return len(made)

    assert queries(2) == queries(9)
    assert [e.data["count"] for e in Event.objects.filter(kind=REPORTS_MASKED).order_by("pk")] == [
        2,
        9,
    ]


def test_no_text_of_a_stored_report_with_no_name_is_read_twice(deployment, monkeypatch):
    turns = [{"role": "user", "text": "Why was I charged twice this month?"}]
    stored_earlier(
        deployment, "It charged my card twice. Write to a@example.net.", transcript=turns
    )
    encoding.reference()
    seen, run = [], runtime.Model.run
    monkeypatch.setattr(runtime.Model, "run", lambda m, texts: seen.extend(texts) or run(m, texts))
    names.mask(Report.objects.all())
    read = list(seen)
    runner.run_next(["grouping"])
    assert Embedding.objects.exists() and len(read) == 2
    # Names are sought in each turn alone, so only the conversation as a whole is new to assessing.
    assert [text for text in seen if text] == [*read, f"User: {turns[0]['text']}"]


def test_a_stored_site_is_read_newest_first_and_a_new_report_goes_ahead(deployment, monkeypatch):
    monkeypatch.setattr(backlog, "BLOCK", 1)
    old = [stored_earlier(deployment, f"It crashed on day {day}.").pk for day in range(4)]
    Job.objects.all().delete()
    backlog.owe_all()
    runner.run_next(["grouping"])
    new = arrive(deployment)
    build.group()
    order = list(Embedding.objects.order_by("pk").values_list("report", flat=True))
    assert order == [old[3], new.pk, old[2], old[1], old[0]]


def test_reencode_ends_when_all_is_masked_and_assessed(deployment):
    stored_earlier(deployment, TEXT), stored_earlier(None, TEXT)
    Job.objects.all().delete()
    call_command("reencode")
    assert [report.masked.text for report in Report.objects.all()] == [MASKED, MASKED]
    assert not backlog.unread()


def test_erasure_blanks_such_a_name_in_a_note_without_the_reader(
    deployment, team, monkeypatch, django_capture_on_commit_callbacks
):
    report = arrive(deployment, masked_only=False)
    note = triage.add_note(
        actor=team, incident=build.incident(report), text="I rang Sarah Johnson."
    )
    build.group()
    break_the_reader(monkeypatch)
    with django_capture_on_commit_callbacks(execute=True):
        reporters.erase_report(actor=reporter(report.pk))
    assert build.fresh(note).text == "I rang […]."
