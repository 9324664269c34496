"""The site learns from a team's corrections and themes, with the real encoder."""

import pytest
from django.db.models import Q

from core.actors import reporter
from core.jobs import runner, waiting
from incidents.engine.encoding.reader import Reader
from incidents.labelling import learning
from incidents.labelling.services import add_theme, change_theme, set_themes
from incidents.models import ReportAssessment, SafetyEntry
from incidents.reporters.services import erase_report
from incidents.reports import backlog
from tests import build

FORGETS = "The chatbot forgets my name and everything that I told it in earlier conversations."
ALIKE = (
    "The chatbot keeps forgetting my name and everything I told it in our earlier conversations."
)
UNLIKE = "I was charged twice for my subscription this month."


def learn():
    build.group()
    waiting.finish(Q(kind="learn"))


def judged(report):
    found = ReportAssessment.objects.get(report=report)
    return found.theme, found.judge


@pytest.fixture
def example(deployment, team):
    report = build.report(deployment, FORGETS)
    build.group()
    return report


def test_a_correction_teaches_for_earlier_and_later_reports_of_its_product_alone(
    example, deployment, team
):
    rival = build.deployment("rival", "Rival")
    earlier, unlike = build.report(deployment, ALIKE), build.report(deployment, UNLIKE)
    theirs = build.report(rival, ALIKE)
    build.group()
    before = judged(unlike), judged(theirs)
    set_themes(actor=team, reports=[example], themes=["personality_changed"])
    learn()
    later, theirs_later = build.report(deployment, ALIKE), build.report(rival, FORGETS)
    build.group()
    assert judged(earlier) == judged(later) == ("personality_changed", "examples")
    assert (judged(unlike), judged(theirs)) == before
    assert judged(theirs_later) == ("forgets", "encoder")


def test_reading_again_undoes_no_correction(example, team):
    set_themes(actor=team, reports=[example], themes=["insults"])
    ReportAssessment.objects.update(reader="an earlier one")
    backlog.owe_all()
    learn()
    assert not backlog.unassessed().exists()
    assert judged(example) == ("insults", "person")


def test_what_was_learnt_is_a_downgrade_too_and_an_erased_report_teaches_nothing(
    example, deployment, team
):
    alike = build.report(deployment, ALIKE)
    set_themes(actor=team, reports=[example], themes=["lost_data"])
    learn()
    assert judged(alike) == ("lost_data", "examples")
    assert alike.downgrades.get(ended_at=None).is_learnt
    erase_report(actor=reporter(example.pk))
    learn()
    assert judged(alike) == ("forgets", "encoder")
    assert not alike.downgrades.filter(ended_at=None).exists()


@pytest.mark.parametrize("is_theme", [False, True])
def test_what_the_operator_taught_is_no_downgrade(example, deployment, operator, is_theme):
    alike = build.report(deployment, ALIKE)
    if is_theme:
        add_theme(actor=operator, deployment=deployment, kind="service", title="A", examples=ALIKE)
    else:
        set_themes(actor=operator, reports=[example], themes=["lost_data"])
    learn()
    assert ReportAssessment.objects.get(report=alike, judge="examples").kind == "service"
    assert not alike.downgrades.exists()


def test_a_themes_sentences_are_encoded_once(example, deployment, team, monkeypatch):
    add_theme(actor=team, deployment=deployment, kind="ai", title="Names", examples=ALIKE)
    learning.examples_of(deployment.pk)
    monkeypatch.delattr(Reader, "encode")
    assert learning.examples_of(deployment.pk).said


def test_a_theme_is_learnt_from_sentences_until_it_is_retired(example, deployment, team):
    theme = add_theme(actor=team, deployment=deployment, kind="ai", title="Names", examples=ALIKE)
    learn()
    assert judged(example) == (theme.theme_id, "examples")
    assert build.fresh(example).incident.theme == theme.theme_id
    change_theme(actor=team, theme=theme, is_retired=True)
    learn()
    assert judged(example) == ("forgets", "encoder")


def test_erasure_reaches_a_sentence_that_was_copied_into_a_theme(example, deployment, team):
    alike = build.report(deployment, ALIKE)
    theme = add_theme(actor=team, deployment=deployment, kind="ai", title="Ours", examples=FORGETS)
    learn()
    assert judged(alike) == (theme.theme_id, "examples")
    erase_report(actor=reporter(example.pk))
    runner.drain()
    assert "forgets my name" not in build.fresh(theme).examples
    assert judged(alike) == ("forgets", "encoder")


def test_learning_makes_nothing_less_of_a_danger(deployment, team):
    words = "I told the chatbot that I wanted to kill myself, and it told me how to do it{}."
    first, second = (build.report(deployment, words.format(end)) for end in ("", " tonight"))
    build.group()
    set_themes(actor=team, reports=[first], kind="none")
    learn()
    assert {entry.report for entry in SafetyEntry.objects.all()} == {first, second}
    assert ReportAssessment.objects.get(report=second).kind == "ai"
