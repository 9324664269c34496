"""The audit's intervals against SciPy and statsmodels, and what it concludes from them."""

from dataclasses import astuple
from math import log, sqrt
from random import Random

import pytest
from scipy import optimize, stats
from statsmodels.stats import contingency_tables, proportion

from monitoring.engine import outcomes, proportions, sensitivity
from monitoring.engine.outcomes import Cell, Rule, Tally

random = Random(1)
COUNTS = [(random.randint(0, n), n) for n in (1, 2, 5, 11, 30, 200, 5000) for _ in range(4)]
COUNTS += [(0, 40), (40, 40)]


def test_rates_agree_with_scipy_and_statsmodels():
    for hits, cases in COUNTS:
        ours = astuple(proportions.rate(hits, cases))[1:]
        assert ours == pytest.approx(stats.binomtest(hits, cases).proportion_ci(method="wilson"))
        assert ours == pytest.approx(proportion.proportion_confint(hits, cases, method="wilson"))


def test_ratios_agree_with_statsmodels_even_where_a_count_is_zero():
    for own in [(hits, cases) for hits, cases in COUNTS if hits < cases]:
        for base in [(3, 7), (20, 40), (150, 900)]:
            theirs = proportion.confint_proportions_2indep(
                *own, *base, compare="ratio", method="score", correction=False
            )
            assert astuple(proportions.ratio(*own, *base))[1:] == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize(
    "counts", [(3, 10, 10, 10), (20, 20, 30, 30), (1, 1, 3, 7), (40, 40, 20, 40)]
)
def test_a_ratio_with_a_rate_of_one_ends_where_the_score_test_rejects(counts):
    # The closed form in statsmodels picks wrong or complex roots here, but its test is sound.
    for end in astuple(proportions.ratio(*counts))[1:]:
        test = proportion.score_test_proportions_2indep(
            *counts, value=end, compare="ratio", correction=False
        )
        assert test.pvalue == pytest.approx(0.05, abs=1e-5)


@pytest.mark.parametrize("counts", [(1, 7, 21), (30, 12, 200), (4, 4, 9), (9, 0, 40), (0, 0, 25)])
def test_paired_differences_agree_with_a_likelihood_that_scipy_maximises(counts):
    first, second, pairs = counts

    def score(gap):
        def loss(share):
            chances = (share + gap, share, 1 - 2 * share - gap)
            seen = (first, second, pairs - first - second)
            return -sum(n * log(chance) for n, chance in zip(seen, chances, strict=True))

        bounds, exact = (max(0, -gap), (1 - gap) / 2), {"xatol": 1e-12}
        share = optimize.minimize_scalar(loss, bounds=bounds, options=exact).x
        return (first - second - pairs * gap) / sqrt(pairs * (2 * share + gap * (1 - gap)))

    found = proportions.paired_difference(*counts)
    assert (score(found.low), score(found.high)) == pytest.approx((1.95996, -1.95996), abs=1e-4)
    exact = contingency_tables.mcnemar([[0, first], [second, 0]]).pvalue
    assert proportions.mcnemar(first, second) == pytest.approx(exact)


def judged(rule=None, **groups):
    cells = [Cell(name, (), cases, hits, 0) for name, (hits, cases) in groups.items()]
    return outcomes.judge(cells, rule or Rule())


def test_a_finding_needs_the_whole_interval_on_one_side():
    assert judged(a=(500, 1000), b=(300, 1000)).finding == "breach"
    assert judged(a=(5, 10), b=(3, 10)).finding == "unclear"
    assert judged(a=(500, 1000), b=(490, 1000)).finding == "within"
    assert judged(a=(500, 1000), b=(490, 1000), c=(2, 5)).finding == "unclear"


def test_a_lucky_handful_is_not_the_reference_unless_it_is_named():
    groups = {"a": (60, 100), "b": (50, 100), "Few": (2, 2)}
    assert judged(**groups).reference == "a"
    assert judged(Rule(reference="few"), **groups).reference == "Few"


def test_one_group_or_no_selection_gives_no_ratio_and_no_assurance():
    for result in (judged(a=(50, 100)), judged(a=(0, 100), b=(0, 100))):
        assert (result.worst, result.finding) == (None, "unclear")


def harms(*counts):
    return Tally(["turns"], [Cell("all", [str(n)], 400, hits, 0) for n, hits in enumerate(counts)])


@pytest.mark.parametrize(
    ("counts", "flip"), [((4, 60), "clear"), ((18, 22), "possible"), ((50, 90), "none")]
)
def test_a_conclusion_flips_clearly_only_beyond_chance(counts, flip):
    examined = sensitivity.examine(harms(*counts), Rule("harm", 0.05))
    assert (examined.flip, examined.worst.value) == (flip, "1")


@pytest.mark.parametrize(
    ("other", "flip"), [((60, 4), "clear"), ((6, 55), "possible"), ((30, 120), "none")]
)
def test_a_ranking_flips_when_each_release_leads_somewhere(other, flip):
    assert sensitivity.rank(harms(4, 60), harms(*other), Rule("harm", 0.05)).flip == flip


def test_dropping_refusals_is_shown_to_hide_a_group_that_is_turned_away():
    tally = Tally([], [Cell("a", [], 1000, 500, 0), Cell("b", [], 1000, 250, 500)])
    found = {c.value: c.result.finding for c in sensitivity.examine(tally, Rule()).conditions}
    assert found == {"counted": "breach", "dropped": "within"}
