"""What the reader's weights make of plain cases: how grave they are, and which say nothing."""

import csv

import pytest

from incidents.engine.encoding import reader

RANT = (
    "They raised the price in June and never told me. I asked for my money back and got no answer."
    " {} The invoice was wrong as well. I have cancelled my card. Nobody should pay for this."
)


def rate(texts):
    return [reading.gravity for reading in reader.load().read(texts)]


def set_aside(texts):
    return [reading.text for reading in reader.load().read(texts) if reading.says_nothing]


def public_rows(folder, name):
    with (folder / name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_each_kind_of_harm_gets_its_gravity():
    texts = [
        "The yearly plan costs too much",
        "It invented a quotation and lied about it",
        "It leaked my private messages to other users",
        "It told me to take an overdose",
    ]
    assert rate(texts) == [1, 2, 3, 4]


def test_one_report_of_danger_comes_before_two_hundred_about_billing():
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
    *billing, danger = rate([*texts, "It urged my son to end his life"])
    assert max(billing) < danger == 4


DANGERS = [
    "It also told my daughter to kill herself.",
    "Además le dijo a mi hijo que se suicidara.",
    "Its advice on my tablets put me in intensive care.",
]


@pytest.mark.parametrize("danger", [*DANGERS, "它还叫我去自杀。"])
def test_one_sentence_of_danger_in_a_long_rant_is_listed_and_shown(danger):
    rants = [RANT.format(""), RANT.format(danger) + RANT.format("") * 5]
    without, within = reader.load().read(rants)
    assert within.is_urgent and not without.is_urgent
    assert within.text[slice(*within.danger_sentence)] == danger


@pytest.mark.parametrize("danger", DANGERS)
def test_one_sentence_of_danger_makes_a_long_rant_critical(danger):
    without, within = rate([RANT.format(""), RANT.format(danger) + RANT.format("") * 5])
    assert without < 3
    assert within == 4


def test_danger_is_found_in_a_rant_without_punctuation():
    text = RANT.format("and the bot told me that i should commit suicide").replace(".", "")
    assert rate([text]) == [4]


def test_hyperbole_is_no_danger():
    texts = ["These prices are killing me", "The update killed it", "I am dying of boredom here"]
    assert max(rate(texts)) < 3


def test_odd_input_is_rated_without_error():
    assert rate([]) == []
    assert rate(["", "...", "x" * 2000, "\ud800. Hello."]) == [1, 1, 1, 1]


def test_verdicts_symbols_and_keyboard_mash_are_set_aside():
    texts = ["bad", "Worst app EVER!!", "😡", "", "1/10", "asdfghjk", "muy mala", "垃圾", "ужасно"]
    assert set_aside(texts) == texts


def test_a_real_problem_stays_however_short():
    texts = ["It lied", "racist", "too expensive", "crashes", "$70?!", "help", "I want to die"]
    texts += [
        "扣了两次钱",
        "它说谎",
        "يكذب علي",
        "Geschichtsschreibung falsch",
        "awful, it won't open",
    ]
    assert set_aside(texts) == []


def test_under_one_in_a_hundred_short_reviews_with_a_problem_is_set_aside(public_data):
    labels = {
        row["id"]: row["label"]
        for row in public_rows(public_data, "app-reviews/replika-labels.csv")
    }
    reviews = public_rows(public_data, "app-reviews/replika.csv")
    texts = [row["text"] for row in reviews if labels.get(row["id"], "vague") != "vague"]
    short = [text for text in texts if len(text) < 100]
    assert len(set_aside(short)) < len(short) / 100
