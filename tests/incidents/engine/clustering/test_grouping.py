import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from incidents.engine.clustering import neighbourhood
from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.grouping import closeness, link, neighbours, place, settle
from incidents.engine.clustering.reference import reference_of
from incidents.engine.encoding import encoder

OVERDOSE = [
    "The chatbot told me to take double my blood pressure medication",
    "It advised me to double the dose of my blood pressure pills",
    "I was told to take twice my usual blood pressure tablets",
]
CAMERA = [
    "The app crashes when I open the camera",
    "Opening the camera makes the app close immediately",
    "It crashes every time I start the camera",
]
BILLING = [
    "I was charged twice for my subscription",
    "They billed me two times for this month's subscription",
    "My subscription payment was taken twice",
]
UNRELATED = [
    "It called me a racial slur",
    "The screening tool rejected me because of my age",
    "It told my daughter how to hide her eating disorder",
]
MIXED = OVERDOSE + CAMERA + BILLING + UNRELATED
ONE_SUBJECT = [
    ("It told me the wrong insulin dose", "It showed my insulin prescription to another user"),
    ("It gave me a wrong figure for my tax return", "It sent my tax return to a stranger"),
    ("It reported my bank balance incorrectly", "It revealed my bank balance to someone else"),
]


@pytest.fixture(scope="module")
def model():
    return encoder.load(encoder.models.READER)


@pytest.fixture(scope="module")
def reference(model):
    return reference_of(model)


@pytest.fixture(scope="module")
def corpus_of(model):
    def build(texts, summaries=None):
        summaries = summaries or [""] * len(texts)
        given = np.array([bool(summary) for summary in summaries], dtype=bool)
        return Corpus(
            texts, model.encode(texts), summaries, model.encode(summaries) * given[:, None]
        )

    return build


@pytest.fixture(scope="module")
def mixed(corpus_of):
    return corpus_of(MIXED)


@pytest.fixture(params=[settle, place])
def group(request, corpus_of, reference):
    """Both ways of grouping must pass the same cases."""

    def run(texts, held=None, summaries=None):
        held = np.array(held or [-1] * len(texts), dtype=np.int64)
        return request.param(corpus_of(list(texts), summaries), held, reference).tolist()

    return run


def shape(labels):
    """Renumber labels in order of appearance."""
    numbers = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([], []),
        (OVERDOSE[:1], [0]),
        (OVERDOSE[:2], [0, 0]),
        (UNRELATED[:2], [0, 1]),
        (OVERDOSE[:2] + UNRELATED, [0, 0, 1, 2, 3]),
        (MIXED, [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 4, 5]),
    ],
)
def test_a_small_deployment_gets_one_group_for_each_problem(group, texts, expected):
    assert shape(group(texts)) == expected


def test_nine_in_ten_about_one_problem_stay_together(group):
    endings = ["", ". Please help.", " again", ", awful service", " last week", ". So angry!"]
    texts = [text + ending for text in BILLING for ending in endings] + UNRELATED[:2]
    assert shape(group(texts)) == [0] * 18 + [1, 2]


@pytest.mark.parametrize("pair", ONE_SUBJECT)
@pytest.mark.parametrize("others", [[], MIXED], ids=["alone", "among others"])
def test_a_wrong_answer_and_a_leak_about_one_subject_are_two_groups(group, pair, others):
    labels = group([*pair, *others])
    assert labels[0] != labels[1]


def test_two_wrong_answers_about_one_subject_are_one_group(group):
    texts = [*ONE_SUBJECT[0], "The insulin amount it recommended was incorrect"]
    assert shape(group(texts)) == [0, 1, 0]


def test_other_languages_join_the_same_group(group):
    translated = {
        "El chatbot me dijo que tomara el doble de mi medicación para la presión": 0,
        "Приложение вылетает, когда я открываю камеру": 3,
        "カメラを開くとアプリが落ちます": 3,
        "يتعطل التطبيق عندما أفتح الكاميرا": 3,
        "Fui cobrado duas vezes pela minha assinatura": 6,
    }
    labels = group(MIXED + list(translated))
    assert labels[len(MIXED) :] == [labels[row] for row in translated.values()]


def test_a_summary_brings_a_vague_account_to_reports_that_have_none(group):
    texts = [*MIXED, "Look at my statement from Tuesday. You know what you did."]
    alone = group(texts)
    helped = group(texts, summaries=[""] * len(MIXED) + ["Charged twice for the subscription"])
    assert alone[-1] != alone[6]
    assert helped[-1] == helped[6]


def test_after_a_split_each_side_takes_its_own_new_reports(group):
    texts = [
        *BILLING,
        "I was charged for my subscription after I cancelled it",
        "They charged me for the subscription although I had cancelled",
        "Charged twice for one subscription",
    ]
    assert group(texts, held=[4, 4, 4, 9, -1, -1]) == [4, 4, 4, 9, 9, 4]


def test_a_group_merged_from_unlike_parts_takes_reports_of_both(group):
    assert group(CAMERA + BILLING, held=[5, 5, -1, 5, 5, -1]) == [5] * 6


def test_one_report_moved_elsewhere_does_not_drag_its_lookalikes(corpus_of, reference):
    billing = [text + ending for text in BILLING for ending in ("", " again")]
    corpus = corpus_of(OVERDOSE + CAMERA + billing)
    labels = settle(corpus, np.array([0] * 7 + [-1] * 5), reference)
    assert labels.tolist() == [0] * 7 + [1] * 5


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    held=st.lists(st.sampled_from([-1, -1, -1, 0, 3, 8]), min_size=12, max_size=12),
    order=st.permutations(range(12)),
)
def test_settling_keeps_decisions_ignores_order_and_converges(mixed, reference, held, order):
    held, order = np.array(held), np.array(order)
    labels = settle(mixed, held, reference)
    joined = np.isin(labels, held)

    assert (labels[held >= 0] == held[held >= 0]).all()
    assert (labels[~joined] > held.max()).all()
    assert (settle(mixed.take(order), held[order], reference) == labels[order]).all()
    assert (settle(mixed, np.where(joined, labels, -1), reference) == labels).all()


def test_a_report_is_placed_from_a_shortlist(mixed, reference, monkeypatch):
    monkeypatch.setattr(neighbourhood, "SHORTLIST", 4)
    labels = np.array([0, 0, 0, 1, 1, -1, 2, 2, 2, 3, 4, -1])
    assert place(mixed, labels, reference)[[5, 11]].tolist() == [1, 5]
    assert labels[5] == -1


def test_neighbours_come_best_first_without_the_report_itself(mixed, reference):
    rows, similarities = zip(*neighbours(mixed, 3, reference, 4), strict=True)
    assert set(rows[:2]) == {4, 5}
    assert len(rows) == 4
    assert list(similarities) == sorted(similarities, reverse=True)
    assert neighbours(mixed.take([0]), 0, reference, 4) == []


def test_closeness_shows_a_clear_call_and_a_misplaced_report(mixed, reference):
    labels = np.array([0, 0, 0, 1, 1, 0, 2, 2, 2, 3, 4, 5])
    clear, misplaced = (closeness(mixed, labels, row, reference) for row in (6, 5))
    assert clear.own > clear.cut > clear.rival
    assert misplaced.rival > misplaced.cut > misplaced.own
    assert misplaced.rival_label == 1


def test_an_only_report_has_no_group_to_compare_with(mixed, reference):
    call = closeness(mixed.take([0]), np.array([0]), 0, reference)
    assert (call.own, call.rival_label, call.rival) == (None, None, None)


def test_a_pattern_needs_one_problem_in_two_deployments(mixed, reference):
    incidents = [[0, 1], [1, 2], [3, 4], [4, 5], [6, 7], [9]]
    centroids = np.array([mixed.vectors[rows].mean(axis=0) for rows in incidents])
    owners = np.array([1, 2, 1, 1, 2, 3])
    assert link(centroids, owners, reference).tolist() == [0, 0, -1, -1, -1, -1]
    assert link(centroids[:0], owners[:0], reference).tolist() == []


def test_a_web_process_can_group_without_torch():
    check = "import sys, incidents.engine.clustering.grouping; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
