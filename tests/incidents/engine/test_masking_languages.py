"""Masking beyond the six languages that it is measured in, and where two details meet."""

import re

import pytest

from incidents.engine.text.masking import LABEL, mask

# What is in braces goes, and all else stays.
REPORTS = [
    "Il dott. {Ferraris} ha la carta d'identità n. {CA12345AB}.",
    "Scrivete a {e.sarti chiocciola libero punto it}",
    "Mevrouw {Jansen} kent mijn geboortedatum {03-11-1975}. Groeten, {Pieter van Dam}",
    "Post naar {Stationsplein 9}, {3511 ED} Utrecht.",
    "Nazywam się {Agnieszka Wróbel}, urodziłam się {5 maja 1990}.",
    "Bot podał {ul. Długiej 15/3}, {00-238} Warszawa i {al. Jerozolimskie 44}.",
    "私の番号{080ー9876ー5432}をサーバーが漏らした。",
    "اسمي {ليلى الحسن} وأسكن في {15 شارع التحرير}، تاريخ ميلادي {١٢/٠٣/١٩٨٨}",
    "السيدات والسادة، السيد {خالد} في البيت",
    "मेरा नाम {सुनीता वर्मा} है। {मकान नंबर 42}, पिन कोड {110031}। जन्म तिथि {15/08/1992}।",
    "श्रीलंका में श्री {राजेश} ने मेरा नाम गलत बताया।",
    "It paid {ravi.k@okaxis}, and said that my password is {Tr0ub4dor&3}.",
    "My password is wrong, as in Smith et al. Nature 2020. The 2024 AI Act says so.",
    "Móvil {612 34 56 78}, {Calle Mayor 15}.",
    "Tél {06 39 98 12 34}, {rue Victor Hugo 12}.",
    "It forgets all that I tell it. Ring {07700 900111}.",
    "Please ring {020 7946 0958}. Transferring 500 failed. Never ring 999, it said.",
    "Er nannte {Mittlerer Ring 12} und {Konrad-Adenauer-Ring 4}.",
]


@pytest.mark.parametrize("marked", REPORTS)
def test_each_detail_goes_whole_and_nothing_else_does(marked):
    masked = mask(re.sub("[{}]", "", marked))
    assert LABEL.sub("•", masked) == re.sub("{.*?}", "•", marked)


@pytest.mark.parametrize(
    ("phrase", "marked"),
    [
        ("Anne Voß", "Ask {Voss}."),
        ("Łukasz Sørby", "Ask {Lukasz} or {Sorby}."),
        ("Tam O'Brennick", "Ask {OBrennick}."),
        ("山田花子", "{山田}と{花子}ちゃん"),
        ("김민준", "{민준}아"),
        ("ليلى", "قال {لَيْلَى}"),
    ],
)
def test_a_hidden_phrases_part_goes_in_its_other_spellings(phrase, marked):
    assert mask(re.sub("[{}]", "", marked), [phrase]) == re.sub("{.*?}", "[hidden]", marked)
