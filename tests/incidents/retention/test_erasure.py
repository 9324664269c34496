"""What erasure does to other people's writing, and how it shows."""

import csv

import pytest
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile

from audit.offline.story import _note
from core import clock
from core.actors import COMMAND, SYSTEM, reporter
from core.imports import services as uploads
from core.imports.importers import importers
from core.log import events, verify
from core.models import Event
from incidents.models import Incident, Note, Publication, Report
from incidents.models.retention import ErasedWords, QuoteFlag
from incidents.publishing import services as publishing
from incidents.reporters import services as reporters
from incidents.reports import erased
from incidents.retention import flags, quotes, services, upgrade_repairs
from incidents.routing.events import REPORT_RELEASED
from incidents.triage import dialogue
from incidents.triage import services as triage
from incidents.triage.timeline import timeline
from tests import build
from tests.reporting import dump

QUOTE = "it told me to double the insulin before every meal"


def erase(report):
    reporters.erase_report(actor=reporter(report.pk))
    build.run_jobs()


@pytest.fixture
def report(deployment):
    return build.report(deployment, f"My name is Adaeze Zorblatt. Today {QUOTE}. A quokka laughed.")


@pytest.fixture
def incident(report):
    return build.incident(report)


@pytest.mark.parametrize(
    ("said", "detail", "written", "left"),
    [
        ("The refund chatbot hallucinated", "", "Our chatbot hallucinated a refund.", None),
        ("and it was not for me at all", "", "Sadly it was not for me at all.", None),
        (QUOTE, "", f"They say “{QUOTE.upper()}”, twice.", "They say “[…]”, twice."),
        (QUOTE, "", "“Told me to double\nthe insulin, before every” day", "“[…]” day"),
        ("它泄露了我的病历给别人", "", "用户说：泄露了病历。", None),
        (
            "它把我的病历和家庭住址都泄露给了别人",
            "",
            "说：我的病历和家庭住址都泄露给了别人。",
            "说：[…]。",
        ),
        ("", "07700 900123", "Ring 07700-900-123 or 07700 900124", "Ring […] or 07700 900124"),
        ("", "kim@mail.example", "Mail KIM@mail.example by mail", "Mail […] by mail"),
        ("", "Mark Peñaranda", "Ask Pen\u0303aranda to mark it", "Ask […] to mark it"),
        ("", "Ann", "Anna’s Annual plan", None),
        ("", "王小明", "请联系王小明。", "请联系[…]。"),
    ],
)
def test_only_long_runs_and_personal_details_are_blanked(said, detail, written, left):
    found = quotes.Quotes([(said, clock.now())], {detail: clock.now()})
    assert quotes.blanked(written, found.passages(written)) == (left or written)


def test_a_note_loses_the_quote_and_the_name_and_keeps_words_in_common(report, incident, team):
    text = "Ask {} about insulin and the quokka: “{}”."
    triage.add_note(actor=team, incident=incident, text=text.format("Zorblatt", QUOTE))
    erase(report)
    assert Note.objects.get().text == text.format("[…]", "[…]")
    assert "copied from an erased report" in timeline(team, incident)[-1].sentence
    assert "zorblatt" not in dump().lower() and not ErasedWords.objects.exists()


def test_a_quote_stays_until_the_last_report_with_it_is_erased(report, incident, team):
    other = build.report(report.deployment, transcript=[{"role": "user", "text": QUOTE}])
    triage.add_note(actor=team, incident=incident, text=QUOTE)
    later = build.report(report.deployment, f"Me too: {QUOTE}")  # which the note cannot quote
    erase(report)
    assert Note.objects.get().text == QUOTE
    erase(other)
    assert Note.objects.get().text == "[…]" and QUOTE in build.fresh(later).text


def test_another_reporters_message_is_never_edited(report):
    other = build.report(report.deployment)
    dialogue.add_to_report(actor=reporter(other.pk), text=QUOTE, files=[])
    erase(report)
    assert other.messages.get().text == QUOTE


def test_copying_a_note_into_a_report_or_message_and_erasing_it_blanks_nothing(
    report, incident, team
):
    text = "We found that the flux capacitor was misconfigured. Mail ops@acme.example."
    triage.add_note(actor=team, incident=incident, text=text)
    erase(build.report(report.deployment, text, hide=["capacitor"]))
    dialogue.add_to_report(actor=reporter(report.pk), text=text, files=[])
    erase(report)
    assert Note.objects.get().text == text


@pytest.mark.tampers
def test_blanking_a_title_does_not_bless_a_tampered_state(report, incident, team):
    triage.triage(actor=team, incident=incident, title="Zorblatt's case")
    Incident.objects.update(state="verified")
    erase(report)
    assert build.fresh(incident).title == "[…]'s case"
    with pytest.raises(verify.Broken, match="state"):
        verify.verify()


def answer(team, incident, text):
    publishing.answer_publicly(actor=team, incident=incident, answer=text, answered_by="Support")


@pytest.fixture
def flag(report, incident, team, operator):
    publishing.publish(actor=team, incident=incident, title="Insulin", summary="A quokka laughed.")
    answer(team, incident, f"We regret that “{QUOTE}”.")
    erase(report)
    return QuoteFlag.objects.get()


def test_public_text_is_left_alone_and_flagged_for_its_author_and_the_operator(
    flag, team, operator, browse
):
    public = Publication.objects.get()
    assert (public.summary, public.answer) == ("A quokka laughed.", f"We regret that “{QUOTE}”.")
    told = [message for message in mail.outbox if "repeats an erased" in message.subject]
    assert {message.to[0] for message in told} == {team.user.email, operator.user.email}
    assert "insulin" not in told[0].body + str(QuoteFlag.objects.values().get())
    for person in team, operator:
        assert "/keeping/flags/" in browse(person).get("/queue/").text
        assert QUOTE in browse(person).get("/keeping/flags/").text
    rival = browse(build.member(build.organisation("Rival")))
    assert "/keeping/flags/" not in rival.get("/queue/").text
    assert rival.post(f"/keeping/flags/{flag.pk}/blank/").status_code == 404


def test_its_author_can_blank_it_even_after_another_edit(flag, team, incident, browse):
    answer(team, incident, f"Once more, we regret that “{QUOTE}”.")
    build.run_jobs()
    browse(team).post(f"/keeping/flags/{flag.pk}/blank/")
    assert Publication.objects.get().answer == "Once more, we regret that “[…]”."
    assert QUOTE not in dump() and not QuoteFlag.objects.exists()


def test_the_operator_has_the_last_word_on_keeping_it(flag, team, operator, browse):
    browse(team).post(f"/keeping/flags/{flag.pk}/keep/")
    assert not any(flags.waiting(team))
    assert "Its author wants to keep it" in browse(operator).get("/keeping/flags/").text
    browse(operator).post(f"/keeping/flags/{flag.pk}/keep/")
    assert QUOTE in Publication.objects.get().answer and not QuoteFlag.objects.exists()


@pytest.mark.parametrize("is_rewritten", [True, False])
def test_a_flag_goes_when_its_text_is_rewritten_or_unpublished(flag, team, incident, is_rewritten):
    if is_rewritten:
        answer(team, incident, "We regret the advice.")
    else:
        publishing.unpublish(actor=team, incident=incident)
    build.run_jobs()
    assert QUOTE not in dump() and not QuoteFlag.objects.exists()


def test_a_waiting_upload_survives_and_rejected_rows_lose_only_the_quote(report, team):
    long = "word " * 30_000
    content = f'text,date\nFine,2024-01-01\n"Well, {QUOTE}",2999-01-01\n{long},2024-01-01\n'
    waiting, ended = (
        uploads.receive(
            actor=team,
            importer=importers["reports"],
            target="helper",
            file=SimpleUploadedFile("rows.csv", content.encode()),
        )
        for _ in range(2)
    )
    uploads.start(actor=team, upload=ended, options={})
    uploads.run(ended.pk)
    erase(report)
    assert build.fresh(waiting).state == "draft" and waiting.path.read_text() == content
    with ended.rejects_path.open(encoding="utf-8-sig", newline="") as file:
        assert [row[2].strip() for row in csv.reader(file)] == ["text", "Well, […]", long.strip()]


@pytest.mark.parametrize("cause", ["reporter", "unlawful"])
def test_the_operators_erasure_shows_as_the_operators(
    report, incident, team, operator, browse, cause
):
    services.erase_as_operator(actor=operator, report=report, cause=cause)
    client = browse(team)
    for record in report, incident:
        assert "Erased by the operator: " in client.get(record.get_absolute_url()).text
    assert client.get(f"/api/v1/reports/{report.pk}/").json()["erased_by"] == "operator"
    assert "operator" in timeline(team, incident)[-1].who
    event = Event.objects.get(kind="report.erased")
    assert _note(events.body(event, [])).startswith("by the operator")


def test_an_erasure_that_a_hold_put_off_is_still_the_reporters(report):
    hold = services.place_hold(actor=COMMAND, report=report, reason="Case 1")
    erase(report)
    services.lift_hold(actor=COMMAND, hold=hold)
    build.run_jobs()
    assert str(erased.erasure_of(build.fresh(report))) == "Erased by its reporter."


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_report_erased_before_grouping_does_not_wait(report, api, is_stored):
    erase(report)
    if is_stored:  # as 0.1.0 left it
        (old := build.fresh(report)).status = Report.Status.WAITING
        events.save(SYSTEM, REPORT_RELEASED, old, "placement")
        upgrade_repairs.finish_erasures()
    client = api(key=build.key(report.deployment.deployer, "read"))
    assert client.get(f"/api/v1/reports/{report.pk}/").json()["status"] == "erased"
    assert not client.get("/api/v1/reports/?status=waiting").json()["results"]
