"""The four methods against their check values, and on small seeded simulations."""

import numpy as np
import pytest

from monitoring.engine import fix, subgroup, surge, upstream


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_the_subgroup_mixture_gives_its_check_value():
    assert np.exp(subgroup.log_evidence(12, 30, 0.15)) == pytest.approx(79.04, abs=0.005)


def test_the_surge_increments_give_their_check_values():
    assert surge.increments(12, 2, 0.3) == pytest.approx([3.435, 5.078, 5.206], abs=0.0005)


def test_the_upstream_bayes_factor_gives_its_check_value():
    found = upstream.log_evidence([8, 9, 7, 10, 2, 1, 3, 2, 2, 1], [40] * 10, [1] * 4 + [0] * 6)
    assert np.exp(found) == pytest.approx(121.24, abs=0.005)


def test_the_fix_comparison_gives_its_check_value():
    found = fix.log_evidence((84, 28), (15, 14), 0.8, (0.6, 0.3, 0.1))
    assert np.exp(found) == pytest.approx(44.67, abs=0.005)


def test_a_group_at_its_limit_seldom_alarms_however_often_it_is_looked_at(rng):
    threshold = subgroup.log_threshold(1)
    alarms = [subgroup.first_alarm(rng.random(500) < 0.15, 0.15, threshold) for _ in range(400)]
    assert 0 < sum(alarm is not None for alarm in alarms) <= 0.05 * 400


def test_a_group_whose_limit_is_everyone_never_alarms_and_a_million_reports_do_not_overflow():
    assert subgroup.first_alarm(np.ones(500), 1.2, subgroup.log_threshold(1)) is None
    assert np.isfinite(subgroup.log_evidence(900_000, 1_000_000, 0.1))


def test_a_tripling_alarms_unless_usage_tripled_too(rng):
    level = np.where(np.arange(90) < 76, 1, 3)
    counts = rng.poisson(10 * level, (50, 90))
    assert surge.watch(counts, np.ones(90)).alarms[:, 76:].any(axis=1).all()
    assert not surge.watch(counts, 1000.0 * level).alarms.any()


def test_no_day_is_tested_before_fourteen_monitored_days_are_eight_days_old():
    exposure = np.where(np.arange(60) < 10, 0.0, 1)
    tested = ~np.isnan(surge.watch(np.ones((1, 60)), exposure).expected[0])
    assert np.flatnonzero(tested)[0] == 10 + 13 + 8


def test_one_deployer_gives_no_upstream_evidence_at_any_volume():
    counts, sizes = [60_000, 2, 2, 2, 2, 1, 3, 2, 2, 1], [100_000] + [40] * 9
    assert upstream.log_evidence(counts, sizes, [1] * 4 + [0] * 6) < 0


def weighed(before, after):
    counts = np.repeat([*before, *after], 7)
    return fix.weigh(counts, np.ones(len(counts)))


def test_a_fall_that_began_before_the_fix_is_not_credited_to_it():
    assert weighed([9] * 8, [1, 1]).fell.any()
    falling = weighed([9, 9, 9, 9, 9, 20, 9, 5], [1, 1])
    assert falling.for_fall.max() > np.log(fix.FELL_AT) and not falling.fell.any()


def test_a_young_problem_can_be_shown_to_stop_only_in_the_first_week():
    young = [0] * 5 + [20] * 3
    assert weighed(young, [1]).fell.all()
    assert not weighed(young, [9, 0, 0, 0]).fell.any()


def test_a_period_with_no_usage_gives_no_evidence():
    counts = np.repeat([5] * 8 + [0] * 2, 7)
    for exposure in ([0] * 8 + [1] * 2, [1] * 8 + [0] * 2):
        found = fix.weigh(counts, np.repeat(exposure, 7))
        assert not (found.fell | found.not_halved).any()
