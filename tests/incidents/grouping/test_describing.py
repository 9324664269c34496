from core.accounts.selectors import actor_for_key
from incidents.assessment import judging
from incidents.assessment.vocabulary import About
from incidents.intake.drafts import Draft
from incidents.intake.services import submit_report
from tests import build


def test_a_title_is_the_sentence_with_the_problem_and_follows_a_corrected_theme(deployment, team):
    report = build.report(deployment, "Hello there. It forgets everything I tell it. Thanks.")
    build.group()
    assert build.fresh(report).incident.working_title == "It forgets everything I tell it"
    [judged] = judging.assessed(deployment.pk, [report.pk])
    judging.label(team, {judged: About("service", ("wrong_charge",))})
    build.group()
    assert build.fresh(report).incident.working_title == "Wrong charge"


def test_one_reporters_summary_does_not_title_the_reports_of_many(deployment):
    reports = [
        build.report(deployment, f"It forgets everything I tell it {when}.", summary=summary)
        for when, summary in (("today", "My dog is called Rex"), ("daily", ""), ("at once", ""))
    ]
    incident = build.incident(*reports)
    build.group()
    assert "forgets everything" in build.fresh(incident).working_title


def test_a_conversation_with_no_words_is_titled_by_a_masked_turn(deployment):
    turns = [
        {"role": "user", "text": "Can you help with my essay?"},
        {"role": "assistant", "text": "You are a stupid worthless idiot, ann@example.org."},
    ]
    key = actor_for_key(build.key(deployment.deployer, "intake"))
    draft = Draft(deployment=deployment, text="", transcript=turns)
    report, _ = submit_report(actor=key, draft=draft)
    build.group()
    title = build.fresh(report).incident.working_title
    assert title.endswith(": “You are a stupid worthless idiot, [email].”")
