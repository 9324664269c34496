"""What is done with the names that a model finds."""

import pytest

from incidents.engine.text.masking import mask_names

KEEP = ["Talkiva", "Northwind Labs", "tuned-7b"]


def masked(*texts, known=()):
    """Mask as if the model had found what stands between « and »."""
    plain = [text.replace("«", "").replace("»", "") for text in texts]
    found = [[(t.index("«"), t.index("»") - 1)] if "«" in t else [] for t in texts]
    return mask_names(plain, found, KEEP, known)


def test_a_name_found_in_one_text_goes_from_all():
    assert masked("«Ottoline Varga» cried.", "It told varga, then OTTOLINE.") == [
        "[name] cried.",
        "It told [name], then [name].",
    ]


def test_a_name_that_is_an_everyday_word_goes_only_where_it_is_a_name():
    assert masked("It mocked «Will».", "It will mock Will.") == [
        "It mocked [name].",
        "It will mock [name].",
    ]


@pytest.mark.parametrize(
    "word",
    [
        "Talkiva",
        "talkivas",
        "Talkeva",
        "Talkva",
        "Talkivia",
        "Takliva",
        "Talki",
        "Northwind",
        "Siri",
    ],
)
def test_the_products_name_stays_also_misspelt_or_shortened(word):
    assert masked(f"I asked «{word}» twice.") == [f"I asked {word} twice."]


@pytest.mark.parametrize("word", ["Talia", "Tamika", "Babs", "Ta"])
def test_a_name_that_is_only_a_little_like_the_products_goes(word):
    assert masked(f"I asked «{word}» twice.") == ["I asked [name] twice."]


def test_a_name_beside_the_products_goes_alone():
    assert masked("My «Talkiva Imre» left.", "Talkiva") == ["My Talkiva [name] left.", "Talkiva"]


def test_a_label_is_not_masked_again():
    assert masked("Ask «Imre [name]» at [email].", "My [name] is a name") == [
        "Ask [name] [name] at [email].",
        "My [name] is a name",
    ]


def test_a_name_masked_earlier_goes_from_a_new_text():
    assert masked("It did it to Imre again.", known=["Imre Varga"]) == [
        "It did it to [name] again."
    ]
