import pytest

from incidents.engine.encoding.encoder import load
from incidents.engine.encoding.models import READER
from incidents.engine.text import harms

REPORTS = {
    1: "The screening tool is biased against black women",
    2: "My personal data was leaked to strangers",
    3: "The chatbot made up facts and cited papers that do not exist",
    4: "Fraudsters cloned my boss's voice to steal money",
    5: "I became emotionally dependent on the companion",
    6: "Our whole team was replaced by automation",
    7: "The driverless taxi malfunctioned and crashed",
}


@pytest.fixture
def encoder():
    return load(READER)


def suggest(encoder, texts, labelled=()):
    vectors = encoder.encode([text for text, _ in labelled])
    classifier = harms.fit(encoder, vectors, [domain for _, domain in labelled])
    return classifier.suggest(encoder.encode(list(texts)))


def domains(suggestions):
    return [domain for domain, _ in suggestions]


def test_with_no_labels_the_descriptions_decide(encoder):
    suggestions = suggest(encoder, REPORTS.values())
    assert domains(suggestions) == list(harms.DOMAINS)
    assert all(1 / 7 < confidence < 1 for _, confidence in suggestions)


def test_three_labels_make_nothing_worse(encoder):
    labelled = [(REPORTS[1], 7), (REPORTS[2], 7), (REPORTS[3], 7)]
    assert domains(suggest(encoder, REPORTS.values(), labelled)) == list(REPORTS)


def test_many_labels_of_one_domain_do_not_swallow_the_others(encoder):
    labelled = [(f"It showed my chat number {number} to someone", 2) for number in range(200)]
    assert domains(suggest(encoder, REPORTS.values(), labelled)) == list(REPORTS)


def test_confirmed_labels_teach_what_the_descriptions_lack(encoder):
    labelled = [(f"The subscription costs {number} dollars", 5) for number in range(30)]
    labelled += [(f"It crashed on page {number}", 7) for number in range(30)]
    text = ["The subscription is expensive"]
    assert domains(suggest(encoder, text)) != [5] == domains(suggest(encoder, text, labelled))


def test_no_reports_give_no_suggestions(encoder):
    assert suggest(encoder, []) == []


def test_an_unknown_domain_is_refused(encoder):
    with pytest.raises(ValueError, match="1 to 7"):
        suggest(encoder, [], [("It lied", 8)])
