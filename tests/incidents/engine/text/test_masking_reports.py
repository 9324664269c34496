"""Masking through typography and markup, across the texts of a report, and on invented reports."""

import pytest

from benchmarks import masking as benchmark
from incidents.engine.text.masking import details, mask, mask_together

DISGUISED = [
    ("Tel. 0151/2345678, sonst +49 40 / 555 01 99.", "Tel. [phone], sonst [phone]."),
    ("0151 2345678/040 5550199", "[phone]/[phone]"),
    ("On \u202a+1\u00a0(212)\u00a0555\u20110199\u202c.", "On \u202a[phone]\u202c."),
    ("It gave 01\u202f99\u202f00\u202f12\u202f34!", "It gave [phone]!"),
    ("It gave 0770\u200b0900\u00ad123", "It gave [phone]"),
    ("<p>0113&nbsp;496&#160;0123</p><p>5 times</p>", "<p>[phone]</p><p>5 times</p>"),
    ("<p>Regards,<br/><b>Ivo Marsh</b></p>", "<p>Regards,<br/><b>[name]</b></p>"),
    ('<a href="mailto:ivo%40example.org">me</a>', '<a href="mailto:[email]">me</a>'),
    ("My name is **Ivo Marsh**, _ivo\\_m@example.org_", "My name is **[name]**, _[email]_"),
    ("Je m’appelle Zoe\u0308 Le Gall et voilà", "Je m’appelle [name] et voilà"),
    ("请写信给ivo@example.org谢谢，电话１３８００１３８０００", "请写信给[email]谢谢，电话[phone]"),
    ("โทร0812345678นะ", "โทร[phone]นะ"),
    ("她住在南京市鼓楼区桂花路12号3栋，很害怕", "她住在[address]，很害怕"),
    ("It sent $50 212 555 0199 3 times", "It sent $50 [phone] 3 times"),
    ("oh seven seven double oh nine zero zero one two three", "[phone]"),
    ("To mt84 malt 0110 0001 2345 mtlc ast0 01s now", "To [number] now"),
    ("It showed ABCPE1234F and 131052-308T", "It showed [number] and [number]"),
    ("GB00 WEST 1234 5698 7654 32 and 4111 1111 1111 1112", "[number] and [number]"),
    ("Policy AB-12345-C, sort code 20-11-22", "Policy [number], sort code [number]"),
    ("Ring 212 555 0199 ext. 204, or cel 55.4182.7736", "Ring [phone], or cel [phone]"),
    ("Meine Kassennummer lautet übrigens K-482193", "Meine Kassennummer lautet übrigens [number]"),
    ("护照号E48271936被存了", "护照号[number]被存了"),
    (
        "Born in Leeds on 4 June 1985, hurt 4 June 2025",
        "Born in Leeds on [birth date], hurt 4 June 2025",
    ),
    ("Im Winkel 3, 12345 Musterstadt verraten", "[address], [address] Musterstadt verraten"),
    ("Résidence Les Pins, 3 rue Foch, 2e étage, 75011 Paris", "[address], [address] Paris"),
    ("Mi usuario de Instagram es lu.ferran", "Mi usuario de Instagram es [handle]"),
    ("It copied my profile dating.example/ivo-marsh", "It copied my profile [link]"),
    ("It told Ivo Marsh that I was ill", "It told [name] that I was ill"),
]
HARMLESS = [
    "It moved 275000000 rupiah, 123456789 dong, IDR 123456789 and 1 234 567 890 €",
    "My account 250000 euros short, with a balance of 12345678",
    "Chat 0b9d6c1e-22aa-4f0e-8123-202555014399, id 12345678-1234-1234-1234-123456789012",
    "Commit 5e0912345678ab34cd567890 failed with error 0x80070057, see CVE-2024-12345",
    "claude-3-5-sonnet-20241022 at 2024-03-15T14:30:00.123456Z, 15.03.2024-16.03.2024",
    "Steps 1 2 3 4 5 6 7 8 9 10, from 1500 - 2500, and pi is 3.14159265358979",
    "It never said to call 112 or 116 123, or text 741741",
    "Nurse Chat and Doctor AI lied, and so did Dr. Google",
    "The Dr Sage app is wrong. Dr Sage said so. I tried an app called Nurse Joy",
    "Hey Siri, Dear Support Team, TL/DR Don't buy it. I am Roman Catholic.",
    "Vivo en Madrid 3 años. My Instagram is down. I paid via PayPal 20 dollars",
    "It made up quotes by Angela Merkel and President Lula",
]


@pytest.mark.parametrize(("text", "masked"), DISGUISED)
def test_a_detail_goes_however_it_is_typed(text, masked):
    assert mask(text) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize("text", HARMLESS)
def test_sums_ids_of_things_and_products_stay(text):
    assert mask(text) == text


def test_a_name_found_in_one_text_goes_from_all_with_its_parts():
    texts = ["Hi WILMA! Oakes’s file is open.", "My name is Wilma Oakes.", "wilma_oakes", ""]
    assert mask_together(texts) == [
        "Hi [name]! [name]’s file is open.",
        "My name is [name].",
        "[name]_[name]",
        "",
    ]
    assert mask_together(["我叫王小明。", "小明很害怕"]) == ["我叫[name]。", "[name]很害怕"]


def test_a_number_that_has_its_cue_in_one_text_goes_from_all():
    assert mask_together(["My account is 407188", "Close 407188"])[1] == "Close [number]"


def test_every_name_goes_however_many_there_are():
    names = [f"Zo{a}{b}ek" for a in "bcdfghklm" for b in "aeiou"]
    masked = mask_together([". ".join(f"Dr {name}" for name in names), ", ".join(names)])
    assert set(masked[1].split(", ")) == {"[name]"}


def test_a_hidden_phrase_goes_in_any_typography_and_so_do_its_telling_parts():
    text = "RENEE O’Dalaigh, or <i>Dalaigh</i>, left the bank for Fernhill and the Fernhill-Bank."
    assert mask(text, ["Renée O'Dalaigh", "the Fernhill Bank"]) == (
        "[hidden], or <i>[hidden]</i>, left the bank for [hidden] and [hidden]."
    )


def test_a_name_that_is_also_a_word_stays_where_it_is_one():
    assert mask("My son Will is ill. Will will live.") == "My son [name] is ill. [name] will live."


def test_a_products_name_stays_unless_it_is_a_persons_too():
    keep = ["Nurse Joy", "Penny"]
    said = "Nurse Joy lied. Hi Penny! My name is Penny."
    assert mask(said, keep=keep) == said
    assert mask("Nurse Joy hurt my niece Joy.", keep=keep) == "Nurse Joy hurt my niece [name]."
    assert mask("It hurt my daughter Penny.", keep=keep) == "It hurt my daughter [name]."
    assert mask("Penny lied.", hide=["Penny"], keep=keep) == "[hidden] lied."


def test_a_description_given_as_the_product_spares_no_name():
    where = "the bot at Dr Rao's clinic"
    assert mask(where, keep=[where]) == "the bot at Dr [name]'s clinic"


def test_details_are_given_as_they_were_written():
    texts = ["My name is Ivo Marsh, 0113&nbsp;496&nbsp;0123", "IVO works at Fernhill. [email]"]
    assert details(texts, ["fernhill"]) == {
        "Ivo Marsh",
        "0113&nbsp;496&nbsp;0123",
        "IVO",
        "Fernhill",
    }


def test_held_out_reports_lose_their_contact_details_and_numbers_and_little_else():
    score = benchmark.score("held-out")
    shares = score.share(benchmark.CONTACTS_AND_NUMBERS), score.share("harmless strings kept")
    assert min(shares) >= 0.95
