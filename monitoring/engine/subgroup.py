"""Is a group's share of reports above β times its share of users? A mixture likelihood ratio."""

from math import log

import numpy as np
from numpy.typing import ArrayLike

from monitoring.engine.logspace import Floats, log_mean

ALPHA, BETA = 0.05, 1.5
ODDS = np.array([1.2, 1.5, 2, 3, 5, 10])  # by how much the alternatives raise a member's odds


def log_ratios(members: ArrayLike, reports: ArrayLike, share: ArrayLike) -> Floats:
    """A log likelihood ratio for each of `ODDS`, on a new last axis. Those of batches add up.

    A null share of 1 or more can never be exceeded, so it gives no evidence either way.
    """
    k, n, p = (np.asarray(value, float)[..., None] for value in (members, reports, share))
    return np.where(p < 1, k * np.log(ODDS) - n * np.log1p(p * (ODDS - 1)), 0)


def log_evidence(members: ArrayLike, reports: ArrayLike, share: ArrayLike) -> Floats:
    return log_mean(log_ratios(members, reports, share))


def log_threshold(groups: int, alpha: float = ALPHA) -> float:
    return log(groups) - log(alpha)


def first_alarm(is_member: ArrayLike, share: float, threshold: float) -> int | None:
    """The index of the report at which the evidence first reaches the log threshold."""
    members = np.cumsum(is_member)
    crossed = log_evidence(members, np.arange(1, len(members) + 1), share) >= threshold
    return int(crossed.argmax()) if crossed.any() else None
