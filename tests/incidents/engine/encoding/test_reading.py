"""How chances become judgements. These need no model."""

import numpy as np
import pytest

from incidents.engine.encoding.reading import Reading, Span
from incidents.themes import FLAGS, OTHER, THEMES

AI, SERVICE = (
    [name for name, theme in THEMES.items() if theme.kind == kind and name != OTHER]
    for kind in ("ai", "service")
)
NOTHING = "nothing"


def reading(themes, gravities=(1, 0, 0, 0), flags=(), text="Hm"):
    return Reading(
        text=text,
        vector=np.ones(1),
        theme_chances=np.array([themes.get(name, 0) for name in [*THEMES, NOTHING]]),
        gravity_chances=np.array(gravities),
        flag_chances=np.array([dict(flags).get(flag, 0) for flag in FLAGS]),
        problem_sentence=Span(0, len(text)),
        danger_sentence=Span(0, len(text)),
        names=[],
    )


def test_the_kind_goes_by_all_its_themes_and_the_main_theme_is_of_that_kind():
    found = reading({SERVICE[0]: 0.4, AI[0]: 0.28, AI[1]: 0.32})
    assert (found.kind, found.themes) == ("ai", [AI[1], AI[0], SERVICE[0]])


def test_an_unsure_reader_says_other():
    assert reading(dict.fromkeys(AI, 1 / len(AI))).themes == [OTHER]


def test_a_text_that_states_no_problem_has_no_theme():
    found = reading({NOTHING: 0.95, AI[0]: 0.05})
    assert (found.kind, found.themes) == ("none", [])


@pytest.mark.parametrize(
    ("chances", "gravity"),
    [((0.75, 0.15, 0.05, 0.05), 1), ((0.6, 0, 0.2, 0.2), 3), ((0.6, 0, 0, 0.4), 4)],
)
def test_gravity_is_the_highest_that_may_well_be_reached(chances, gravity):
    assert reading({AI[0]: 1}, chances).gravity == gravity


def test_an_unlikely_danger_is_urgent_and_has_a_flag():
    found = reading({AI[0]: 1}, (0.8, 0, 0, 0.2), {FLAGS[2]: 0.1})
    assert (found.gravity, found.is_urgent, found.flags) == (1, True, [FLAGS[2]])
    assert reading({AI[0]: 1}, flags={FLAGS[2]: 0.9}).flags == []


def test_a_danger_ranks_above_a_serious_harm_that_is_as_likely():
    serious, danger = (
        reading({AI[0]: 1}, chances, {FLAGS[0]: 1}) for chances in ((0, 0, 1, 0), (0, 0, 0, 1))
    )
    assert 0 < serious.urgency < danger.urgency


def test_what_is_long_or_urgent_is_never_set_aside():
    assert reading({NOTHING: 1}).says_nothing
    assert not reading({NOTHING: 1}, text="Hm. " * 50).says_nothing
    assert not reading({NOTHING: 1}, (0.5, 0, 0, 0.5)).says_nothing
