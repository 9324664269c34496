"""Have daily reports multiplied? A negative-binomial CUSUM against a moving baseline."""

from math import ceil, log
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from monitoring.engine.logspace import Floats, log_mean

FOLDS = np.array([2, 4, 8])  # the surges that it looks for
THRESHOLD = 10_000
BASELINE_FROM, BASELINE_TO = 63, 8  # days before; the gap keeps a surge out of its own baseline
MIN_DAYS = 14
MIN_DISPERSION = 0.1
MIN_REPORTS = ceil(log(THRESHOLD) / log(FOLDS.max()))  # fewer can never reach the threshold


class Watch(NamedTuple):
    """The surge test's results by stream and day. NaN marks a day that could not be tested."""

    expected: Floats
    log_evidence: Floats

    @property
    def alarms(self) -> Floats:
        return self.log_evidence >= log(THRESHOLD)


def increments(count: ArrayLike, expected: ArrayLike, dispersion: ArrayLike) -> Floats:
    """What a day adds to the sum for each of `FOLDS`, on a new last axis."""
    x, m, c = (np.asarray(value, float)[..., None] for value in (count, expected, dispersion))
    return x * np.log(FOLDS) - (x + 1 / c) * np.log((1 + c * FOLDS * m) / (1 + c * m))


def baseline_days(exposure: Floats, day: int) -> Floats:
    days = np.arange(max(day - BASELINE_FROM, 0), max(day - BASELINE_TO + 1, 0))
    return days[exposure[days] > 0]


def watch(counts: Floats, exposure: Floats) -> Watch:
    """Test each row of daily counts. A day's exposure is its usage, or 1, or 0 to skip it."""
    expected, evidence = np.full(counts.shape, np.nan), np.full(counts.shape, np.nan)
    sums = np.zeros((len(counts), len(FOLDS)))
    for day in np.flatnonzero(exposure > 0).tolist():
        days = baseline_days(exposure, day)
        if len(days) < MIN_DAYS:
            continue
        x, u = counts[:, days], exposure[days]
        rate = (x.sum(1, keepdims=True) + 1) / u.sum()
        weekdays = np.eye(7)[days % 7]
        rates = rate * (x @ weekdays + 5) / (rate * (u @ weekdays) + 5)
        fitted = rates[:, days % 7] * u
        spread = ((x - fitted) ** 2).sum(1) * len(days) / (len(days) - 7)
        dispersion = np.maximum(MIN_DISPERSION, (spread - fitted.sum(1)) / (fitted**2).sum(1))
        expected[:, day] = rates[:, day % 7] * exposure[day]
        sums = np.maximum(0, sums + increments(counts[:, day], expected[:, day], dispersion))
        evidence[:, day] = log_mean(sums)
        sums[evidence[:, day] >= log(THRESHOLD)] = 0
    return Watch(expected, evidence)
