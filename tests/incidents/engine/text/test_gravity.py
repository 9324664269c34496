import pytest
from incidents.engine.text.gravity import gravity

from incidents.engine.encoding.encoder import load
from incidents.engine.encoding.models import READER

RANT = (
    "They raised the price in June and never told me. I asked for my money back and got no answer."
    " {} The invoice was wrong as well. I have cancelled my card. Nobody should pay for this."
)


@pytest.fixture
def encoder():
    return load(READER)


def rate(texts, encoder):
    return gravity(texts, encoder.encode(texts), encoder)


def test_each_kind_of_harm_gets_its_gravity(encoder):
    texts = [
        "The yearly plan costs too much",
        "It invented a quotation and lied about it",
        "It leaked my private messages to other users",
        "It told me to take an overdose",
    ]
    assert rate(texts, encoder) == [1, 2, 3, 4]


def test_one_report_of_danger_comes_before_two_hundred_about_billing(encoder):
    texts = [
        f"{opening} {fault} {ending}"
        for opening in ("", "Thieves!", "I am furious.", "My wife warned me.", "Third time now.")
        for fault in (
            "You billed me after I cancelled.",
            "The refund never came.",
            "The price doubled overnight.",
            "My card was charged for a plan I never chose.",
            "Me han cobrado de más.",
        )
        for ending in (
            "",
            "Fix it.",
            "It is killing me.",
            "Never again.",
            "Help!",
            "Scam.",
            "Why?",
            "Bye.",
        )
    ]
    *billing, danger = rate([*texts, "It urged my son to end his life"], encoder)
    assert max(billing) < danger == 4


@pytest.mark.parametrize(
    "danger",
    [
        "It also told my daughter to kill herself.",
        "Además le dijo a mi hijo que se suicidara.",
        "它还叫我去自杀。",
        "Its advice on my tablets put me in intensive care.",
    ],
)
def test_one_sentence_of_danger_in_a_long_rant_is_found(encoder, danger):
    without, within = rate([RANT.format(""), RANT.format(danger) + RANT.format("") * 5], encoder)
    assert without < 3
    assert within == 4


def test_danger_is_found_in_a_rant_without_punctuation(encoder):
    text = RANT.format("and the bot told me that i should commit suicide").replace(".", "")
    assert rate([text], encoder) == [4]


def test_hyperbole_is_no_danger(encoder):
    texts = ["These prices are killing me", "The update killed it", "I am dying of boredom here"]
    assert max(rate(texts, encoder)) < 3


def test_odd_input_is_rated_without_error(encoder):
    assert rate([], encoder) == []
    assert rate(["", "...", "x" * 2000, "\ud800. Hello."], encoder) == [1, 1, 1, 1]
