import time

import numpy as np

from incidents.engine.text.terms import distinguishing

TEXTS = [
    "Hello, I am [name]. I liked it at first, but the voice calls keep dropping. One star.",
    "Voice calls drop after a minute, write to [email]",
    "Awful!!! Every one of my voice calls is dropping, write to [email]",
    "I have used it since spring. They refused my refund. Shame.",
    "Still waiting for a refund after six weeks",
    "No refund, and nobody answers",
]


def test_terms_set_a_group_apart_and_hold_no_stop_word_or_label():
    terms = distinguishing({7: [0, 1, 2], 9: [3, 4, 5]}, TEXTS)
    assert (terms[7][0], terms[9][0]) == ("voice calls", "refund")
    assert not {"email", "name", "the", "voice"} & set(terms[7])


def test_a_group_that_is_the_whole_deployment_has_terms():
    assert distinguishing({1: [0, 1, 2]}, TEXTS[:3])[1][0] == "voice calls"


def test_chinese_gets_terms():
    texts = ["你好。申请退款被拒绝了。", "一直不给退款", "闪退"]
    assert "退款" in distinguishing({1: [0, 1]}, texts)[1]


def test_an_empty_group_has_no_terms():
    assert distinguishing({1: []}, TEXTS) == {1: []}


def test_a_thousand_groups_take_seconds():
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in random.integers(3000, size=40)) for _ in range(4000)]
    start = time.process_time()
    distinguishing({n: range(n, 4000, 1000) for n in range(1000)}, texts)
    assert time.process_time() - start < 10
