"""Did reports fall after a fix? Rates before and after, compared given their total."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from monitoring.engine.logspace import Floats, log_mean

WEEKS = 8  # before the fix, and at most after it
DAYS = 7 * WEEKS
DELAY = 7  # days within which a report must be filed, and so the age at which a day is complete
FELL_AT, NOT_HALVED_AT = 40, 20
LOWER, HIGHER = (0.6, 0.3, 0.1), (1.5, 2, 3)


class Weighing(NamedTuple):
    """The log evidence after each week since the fix, on the last axis."""

    for_fall: Floats
    against_halving: Floats
    was_falling: Floats  # before the fix: then a fall says nothing about it
    dispersion: Floats

    @property
    def fell(self) -> Floats:
        return (self.for_fall >= log(FELL_AT)) & ~self.was_falling[..., None]

    @property
    def not_halved(self) -> Floats:
        return self.against_halving >= log(NOT_HALVED_AT)


def log_evidence(
    before: tuple[ArrayLike, ArrayLike],
    after: tuple[ArrayLike, ArrayLike],
    ratio: float,
    multiples: Sequence[float],
    dispersion: ArrayLike = 1,
) -> Floats:
    """Return the log evidence that after/before is `multiples` times `ratio`, and not `ratio`.

    Each period is its count and its exposure. With no exposure in either, there is no evidence.
    """
    k0, u0, k1, u1, phi = (np.asarray(v, float)[..., None] for v in (*before, *after, dispersion))
    m, is_known = np.array(multiples), (u0 > 0) & (u1 > 0)
    odds = ratio * u1 / np.where(is_known, u0, 1)
    logs = k1 * np.log(m) + (k0 + k1) * (np.log1p(odds) - np.log1p(m * odds))
    return log_mean(np.where(is_known, logs, 0) / phi)


def _share(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.inf)


def weigh(counts: Floats, exposure: Floats) -> Weighing:
    """Weigh the evidence that daily reports fell after a fix.

    The last axis holds the 56 days before the fix, then the whole weeks since.
    """
    x = counts.reshape(*counts.shape[:-1], -1, 7)
    u = exposure.reshape(-1, 7)
    k, total = x.sum(-1), u.sum(-1)
    fitted = _share(k, total)[..., None] * u
    pearson = _share((x - fitted) ** 2, fitted).sum(-1)[..., :WEEKS] / 6
    phi = np.maximum(1, np.median(pearson, axis=-1))[..., None]
    after = k[..., WEEKS:].cumsum(-1), total[WEEKS:].cumsum()

    def least(spans: Sequence[tuple[int, int]], ratio: float, multiples: Sequence[float]) -> Floats:
        periods = ((k[..., a:b].sum(-1, keepdims=True), total[a:b].sum()) for a, b in spans)
        return np.min([log_evidence(p, after, ratio, multiples, phi) for p in periods], axis=0)

    for_fall = least([(0, 4), (4, 8)], 0.8, LOWER)
    # A problem younger than eight weeks has an empty first block, but may stop dead at once.
    at_once = least([(5, 6), (6, 7), (7, 8)], 0.4, LOWER)
    for_fall[..., :1] = np.maximum(for_fall, at_once)[..., :1]

    earlier, last = slice(WEEKS - 1), slice(WEEKS - 1, WEEKS)
    n, q = k[..., earlier] + k[..., last], _share(total[earlier], total[earlier] + total[last])
    was_falling = (k[..., earlier] - n * q > 2.5 * np.sqrt(phi * n * q * (1 - q))).any(-1)
    return Weighing(for_fall, least([(4, 8), (7, 8)], 0.5, HIGHER), was_falling, phi[..., 0])
