from datetime import timedelta

import pytest
from django.core.management import call_command
from django.urls import reverse

from core import clock
from core.jobs import runner
from incidents.language_model import state
from incidents.models import LanguageModel, Report
from tests import build
from tests.chat_server import status
from tests.incidents.language_model.stand_in import BILLED, CRASH, answer, homes, imported, work

TEXTS = [f"{BILLED}, on Monday", f"{CRASH}, on Monday"]


@pytest.fixture
def import_reports(deployment, tmp_path, capsys):
    def run():
        (file := tmp_path / "rows.csv").write_text("\n".join(["text", *map('"{}"'.format, TEXTS)]))
        call_command("import_reports", file, deployment=deployment.slug)
        return " ".join(capsys.readouterr().err.split())

    return run


def later(**time):
    return clock.at(clock.now() + timedelta(**time))


def test_an_import_ends_with_a_new_model_tried_and_its_work_done(
    untried, import_reports, operator, browse, mailoutbox
):
    assert "is used for: summaries, themes and kinds, dangers, matching" in import_reports()
    first, second = homes(*Report.objects.all())
    assert first == second and first.team_title == "Fails on Mondays"
    assert not Report.objects.filter(embedding__summary_vector=None).exists()
    build.run_jobs()
    [mail] = [mail for mail in mailoutbox if "trial" in mail.subject]
    assert mail.to == [operator.user.email] and "- Dangers: used (" in mail.body
    page = browse(operator).get(reverse("language_model")).text
    assert f"{state.today().tokens:,} of 2,000,000 tokens" in page and "Themes and kinds" in page


def test_a_model_that_fails_its_trial_is_sent_no_report(untried, import_reports, operator, browse):
    untried.answer = lambda data: "Lorem ipsum"
    assert "is not used" in import_reports()
    assert "Monday" not in str(untried.sent) and all(homes(*Report.objects.all()))
    assert "is not used" in browse(operator).get(reverse("inbox")).text
    untried.answer = answer
    browse(operator).post(reverse("try_language_model"))
    work()
    assert not Report.objects.filter(summary="").exists()


def test_another_name_or_address_is_tried_anew(model, settings):
    work()
    assert model.sent == []
    settings.LLM_MODEL = "another"
    work()
    assert model.sent and LanguageModel.objects.exclude(tried_at=None).count() == 2


@pytest.mark.parametrize("reply", [status(503, "Retry-After: 300\r\n"), "Lorem ipsum"])
def test_an_import_ends_without_a_model_that_has_stopped_answering(
    model, import_reports, operator, browse, reply
):
    model.answer = lambda data: reply
    assert "is failing" in import_reports()
    assert all(homes(*Report.objects.all())) and not runner.troubled().exists()
    assert "Last error" in browse(operator).get(reverse("language_model")).text
    assert "harmtrace_llm_failures 0.0" not in browse(operator).get(reverse("metrics")).text


def test_a_dead_model_is_asked_again_after_a_pause(deployment, model):
    imported(deployment, *TEXTS)
    model.replies = [status(503, "Retry-After: 300\r\n")]
    for seconds, is_done in (0, False), (200, False), (400, True):
        with later(seconds=seconds):
            work()
        assert Report.objects.filter(summary="").exists() != is_done
    assert state.current().failures == 0


@pytest.mark.parametrize("code", [400, 403, 500])
def test_a_report_that_the_server_refuses_holds_up_no_other(deployment, model, code):
    *others, refused = imported(deployment, *TEXTS, "A quokka on Monday")
    model.answer = lambda data: status(code) if "quokka" in str(data) else answer(data)
    for minutes in range(8):
        with later(minutes=minutes):
            work()
    assert len(set(homes(*others))) == 1 and build.fresh(refused).summary == ""
    assert state.current().failures == 0


def test_work_stops_at_the_days_budget_and_goes_on_tomorrow(
    model, settings, import_reports, operator, browse
):
    settings.LLM_DAILY_TOKENS = 100
    assert "used today's budget" in import_reports()
    work()
    assert len(model.sent) == 1
    metrics = browse(operator).get(reverse("metrics")).text
    assert "harmtrace_llm_reports_waiting 2.0" in metrics
    with later(days=1):
        work()
    assert len(set(homes(*Report.objects.all()))) == 1
