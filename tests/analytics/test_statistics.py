from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.duration.survfunc import SurvfuncRight
from statsmodels.stats.proportion import proportion_confint

from analytics.statistics import Share, Waits

DAYS = st.lists(st.integers(0, 30).map(float), max_size=12)


@settings(max_examples=40)
@given(DAYS.filter(bool), DAYS)
def test_kaplan_meier_agrees_with_scipy_and_with_its_definition(ended, running):
    waits = Waits(ended, running)
    scipys = stats.ecdf(stats.CensoredData(uncensored=ended, right=running)).sf
    waiting, median = Fraction(1), None
    for step in waits.curve:
        at_risk = sum(days >= step.days for days in ended + running)
        assert step.at_risk == at_risk
        waiting *= 1 - Fraction(ended.count(step.days), at_risk)
        assert step.share == pytest.approx(1 - waiting) == 1 - scipys.evaluate(step.days)
        if median is None and waiting <= Fraction(1, 2):
            median = step.days
    assert waits.median == median


def test_the_curves_intervals_are_log_log_with_greenwoods_variance():
    ended, running = [1, 2, 2, 5, 9], [3, 7, 20, 20]
    theirs = SurvfuncRight(ended + running, [1] * 5 + [0] * 4)
    spread = 1.959964 * theirs.surv_prob_se / (theirs.surv_prob * -np.log(theirs.surv_prob))
    steps = Waits(ended, running).curve[:4]
    assert [s.low for s in steps] == pytest.approx(1 - theirs.surv_prob ** np.exp(-spread))
    assert [s.high for s in steps] == pytest.approx(1 - theirs.surv_prob ** np.exp(spread))


@pytest.mark.parametrize(("part", "whole"), [(0, 5), (3, 7), (40, 40)])
def test_a_shares_interval_is_wilsons(part, whole):
    wanted = proportion_confint(part, whole, method="wilson")
    assert Share(part, whole).interval == pytest.approx(wanted, abs=1e-9)
