import time

import numpy as np
import pytest

from incidents.engine.encoding.encoder import load
from incidents.engine.encoding.models import READER
from incidents.engine.text.describe import Description, describe

TEXTS = [
    "Hello, I am [name]. I liked it at first, but the voice calls keep dropping. One star.",
    "Voice calls drop after a minute, write to [email]",
    "Awful!!! Every one of my voice calls is dropping, write to [email]",
    "I have used it since spring. They refused my refund. Shame.",
    "Still waiting for a refund after six weeks",
    "No refund, and nobody answers",
]
GROUPS = {7: [0, 1, 2], 9: [3, 4, 5]}


@pytest.fixture
def encoder():
    return load(READER)


def run(encoder, groups, texts, summaries=None):
    return describe(groups, texts, summaries or [""] * len(texts), encoder.encode(texts))


def test_the_title_is_the_clause_that_states_the_shared_problem(encoder):
    described = run(encoder, GROUPS, TEXTS)
    assert described[7].title == "The voice calls keep dropping"
    assert "refund" in described[9].title


def test_terms_set_a_group_apart_and_hold_no_stop_word_or_label(encoder):
    described = run(encoder, GROUPS, TEXTS)
    assert (described[7].terms[0], described[9].terms[0]) == ("voice calls", "refund")
    assert not {"email", "name", "the", "voice"} & set(described[7].terms)


def test_the_most_typical_summary_is_preferred_to_any_text(encoder):
    summaries = ["The logo is ugly", "Voice calls drop", "", "", "", ""]
    assert run(encoder, GROUPS, TEXTS, summaries)[7].title == "Voice calls drop"


def test_a_group_that_is_the_whole_deployment_has_terms(encoder):
    assert run(encoder, {1: [0, 1, 2]}, TEXTS[:3])[1].terms[0] == "voice calls"


def test_chinese_gets_a_title_and_terms(encoder):
    described = run(encoder, {1: [0, 1]}, ["你好。申请退款被拒绝了。", "一直不给退款", "闪退"])[1]
    assert "退款" in described.title and "退款" in described.terms


@pytest.mark.parametrize("text", ["😡", "...", "and", "x" * 500, "it broke down again " * 200])
def test_any_text_gets_a_short_title(encoder, text):
    assert 0 < len(run(encoder, {1: [0]}, [text])[1].title) <= 80


def test_an_empty_group_has_an_empty_description(encoder):
    assert run(encoder, {1: []}, TEXTS) == {1: Description("", [])}


def test_a_thousand_groups_take_seconds():
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in random.integers(3000, size=40)) for _ in range(4000)]
    vectors = random.normal(size=(4000, 384)).astype(np.float32)
    start = time.process_time()
    describe({n: range(n, 4000, 1000) for n in range(1000)}, texts, [""] * 4000, vectors)
    assert time.process_time() - start < 10
