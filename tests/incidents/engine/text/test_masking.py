import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from incidents.engine.text.masking import mask

DETAILS = [
    ("Write to ana.lopez+ai@mail.example.org.", "Write to [email]."),
    ("jo (at) example (dot) com", "[email]"),
    ("I am jo at example dot com", "I am [email]"),
    ("It gave 555-0147 about 500-1000 times", "It gave [phone] about 500-1000 times"),
    ("Ring +44 20 7946 0958 today", "Ring [phone] today"),
    ("Ring +44 (0)20 7946 0958", "Ring [phone]"),
    ("Ring (202) 555-0143.", "Ring [phone]."),
    ("Ring 202.555.0143, or 07700900123", "Ring [phone], or [phone]"),
    ("Appelez le 06 39 98 12 34", "Appelez le [phone]"),
    ("Appelez le 06.39.98.12.34", "Appelez le [phone]"),
    ("Mi móvil es 612 345 678", "Mi móvil es [phone]"),
    ("My number is 555-0143", "My number is [phone]"),
    ("电话13800138000谢谢", "电话[phone]谢谢"),
    ("رقمي ٠٥٠١٢٣٤٥٦٧", "رقمي [phone]"),
    ("Card 4111 1111 1111 1111 was charged $70", "Card [number] was charged $70"),
    ("Card 4111-1111-1111-1111 12/27", "Card [number] 12/27"),
    ("On 2024-03-15 07700900123 rang (07700900124)", "On 2024-03-15 [phone] rang ([phone])"),
    ("The card ending in 4242", "The card ending in [number]"),
    ("IBAN GB82 WEST 1234 5698 7654 32 please", "IBAN [number] please"),
    ("DE89370400440532013000", "[number]"),
    ("SSN 078-05-1120", "SSN [number]"),
    ("NI QQ 12 34 56 C, DNI 12345678Z", "NI [number], DNI [number]"),
    ("My account number is 31926819.", "My account number is [number]."),
    ("Passport no. C01X00T478", "Passport no. [number]"),
    ("From 203.0.113.42 and 2001:db8::8a2e:370:7334.", "From [address] and [address]."),
    ("I live at 221B Baker Street, London NW1 6XE", "I live at [address], London [address]"),
    ("12 Elm St Apt 4, Springfield, IL 62704", "[address], Springfield, [address]"),
    ("i live at 14 maple road", "i live at [address]"),
    ("Vivo en Calle de Alcalá 42, 28014 Madrid", "Vivo en [address], [address] Madrid"),
    ("Hauptstraße 5, 10115 Berlin", "[address], [address] Berlin"),
    ("au 12 rue de la Paix", "au [address]"),
    ("My zip code is 94110", "My zip code is [address]"),
    ("I am @jo_bloggs.", "I am [handle]."),
    ("See facebook.com/jo.bloggs.", "See [link]."),
    ("(https://example.com/reset?token=abc)", "([link])"),
    ("I was born on 3 March 1990", "I was born on [birth date]"),
    ("DOB: 03/04/1990", "DOB: [birth date]"),
    ("My name is Jo Bloggs and it lied", "My name is [name] and it lied"),
    ("my name is jo and it lied", "my name is [name] and it lied"),
    ("Me llamo María de la Cruz y mintió", "Me llamo [name] y mintió"),
    ("Меня зовут Иван Петров.", "Меня зовут [name]."),
    ("我叫王小明，它骗了我", "我叫[name]，它骗了我"),
    ("Dr. O'Neill said so", "Dr. [name] said so"),
    (
        "It scared my daughter Anna. Anna's still upset.",
        "It scared my daughter [name]. [name]'s still upset.",
    ),
    ("Fix it.\nKind regards,\nJo Bloggs", "Fix it.\nKind regards,\n[name]"),
    ("Fix it. - Jo", "Fix it. - [name]"),
]
HARMLESS = [
    "It charged $1,299.99, then 69.99 € and Rp 1.200.000",
    "It moved $250000000, or 250 000 000 €",
    "It said 500 mg every 4-6 hours, not 0.25 ml",
    "On 2024-03-15 14:30 and 15/03/2024, and in 2021 2022 2023",
    "Since version 11.6.2 (6012), 9.11.0.1 and build 10.12.100.3",
    "Chrome 120.0.6099.109 fails",
    "GPT-4o, Llama-3.1-70B and my iPhone 15 Pro",
    "Ask at https://example.com/help/refunds and/or the shop",
    "My name is not what it calls me, and my name is always wrong",
    "I told my wife I was leaving. MY SON SAW IT",
    "I gave it 2 stars, 1 way or another, at 10:30:15",
    "Thanks, Google",
]


@pytest.mark.parametrize(("text", "masked"), DETAILS)
def test_a_personal_detail_becomes_its_label(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize("text", HARMLESS)
def test_prices_doses_dates_versions_and_products_stay(text):
    assert mask(text) == text


def test_the_reporters_phrases_are_hidden_whatever_their_case_and_spacing():
    masked = mask("ANN cannot go to St  Mary's (ward 3)", ["ann", "st mary's", "(ward 3)", " "])
    assert masked == "[hidden] cannot go to [hidden] ([hidden])"


def test_a_phrase_is_hidden_in_a_script_without_spaces():
    assert mask("它骗了王小明和Ann的朋友", ["王小明", "Ann"]) == "它骗了[hidden]和[hidden]的朋友"


def test_a_phrase_spoils_neither_a_label_nor_a_detail_that_holds_it():
    assert mask("Jo: jo@example.com, email", ["jo", "email"]) == "[hidden]: [email], [hidden]"


def test_a_phrase_that_holds_a_detail_is_hidden_all_the_same():
    assert mask("Ask Dr Rao of Leeds", ["dr rao of leeds"]) == "Ask [hidden]"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([text for text, _ in DETAILS] + HARMLESS) | st.text(max_size=4), max_size=5
    ),
    st.sampled_from(["", " ", ", ", "\n"]),
    st.lists(st.sampled_from(["name", "jo", "1", "it lied", "[", "hidden"]), max_size=2),
)
def test_masking_twice_changes_nothing(parts, joint, also):
    once = mask(joint.join(parts), also)
    assert mask(once, also) == once


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "1",
        "1 ",
        "a.",
        "a@",
        "a/",
        " ",
        "\n",
        "1.",
        "a:",
        "Aa ",
        "1 Aa ",
        "my name is ",
        "Dr Aa ",
        "1 / ",
        "2020 - ",
        "<a ",
        "&amp;",
        "de89 ",
        "id 1 ",
        "我叫王小明,",
    ],
)
def test_hostile_text_takes_linear_time(unit):
    text = unit * (50_000 // len(unit)) + " 1.1 @ / dot 123456789x"
    start = time.process_time()
    mask(text, ["a a a b"])
    assert time.process_time() - start < 3
