"""Is a pattern commoner among a model's deployers than among their peers? A Bayes factor.

Each deployer has its own beta-distributed share, so volume cannot stand in for breadth.
"""

from math import log

import numpy as np
from numpy.typing import ArrayLike

from monitoring.engine.logspace import Floats, log_mean

ALPHA = 0.05
MIN_AFFECTED, MIN_PEERS = 3, 5
CONCENTRATIONS = np.array([3, 10, 30, 100])
_BASES = 25  # the peers' odds run from 2^-10 to 2^2, in half doublings
_SHIFTS = (2, 4, 6)  # steps up that ladder: the model multiplies the odds by 2, 4 or 8
_ODDS = 2 ** ((np.arange(_BASES + max(_SHIFTS)) - 20) / 2)


def _log_rising(start: Floats, counts: Floats) -> Floats:
    """ln Γ(start + count) / Γ(start), on new axes. Counts repeat, so each is worked out once."""
    from scipy.special import gammaln

    values, places = np.unique(counts, return_inverse=True)
    return (gammaln(values[:, None, None] + start) - gammaln(start))[places.reshape(counts.shape)]


def _without_each(logs: Floats) -> Floats:
    return logs.sum(axis=-3, keepdims=True) - logs


def log_evidence(in_pattern: ArrayLike, reports: ArrayLike, on_model: ArrayLike) -> Floats:
    """The least log Bayes factor when any one deployer is left out. Deployers are the last axis."""
    k, n = np.asarray(in_pattern), np.asarray(reports)
    a = (_ODDS / (1 + _ODDS))[:, None] * CONCENTRATIONS
    likelihood = (
        _log_rising(a, k)
        + _log_rising(CONCENTRATIONS - a, n - k)
        - _log_rising(CONCENTRATIONS[None, :], n)
    )
    is_raised = np.asarray(on_model, bool)[:, None, None]
    null = likelihood[..., :_BASES, :]
    raised = [
        log_mean(_without_each(np.where(is_raised, shifted, null)), (-2, -1))
        for shifted in (likelihood[..., shift : shift + _BASES, :] for shift in _SHIFTS)
    ]
    return (log_mean(np.array(raised), 0) - log_mean(_without_each(null), (-2, -1))).min(axis=-1)


def can_run(in_pattern: ArrayLike, reports: ArrayLike, on_model: ArrayLike) -> Floats:
    """Whether there are enough affected deployers, and enough peers, for the test."""
    is_user = np.asarray(on_model, bool)
    affected = (np.asarray(in_pattern)[..., is_user] > 0).sum(-1)
    peers = (np.asarray(reports)[..., ~is_user] > 0).sum(-1)
    return (affected >= MIN_AFFECTED) & (peers >= MIN_PEERS)


def log_threshold(patterns: int) -> float:
    return log(patterns / ALPHA)
