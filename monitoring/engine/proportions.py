"""95% score intervals for a rate, a ratio of two rates, and a difference between paired cases.

Score intervals keep their coverage in small groups, and need no patch for a count of zero.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import exp, sqrt
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)
_FAR = 30  # on the log scale: beyond any ratio that a table can give


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@lru_cache(maxsize=4096)
def rate(hits: int, cases: int) -> Estimate:
    """Wilson's interval."""
    from scipy.stats import binomtest  # half a second to import, so not at start-up

    # The interval does not depend on `p`, but at the observed rate it comes ten times as fast.
    low, high = binomtest(hits, cases, p=hits / cases).proportion_ci(method="wilson")
    return Estimate(hits / cases, float(low), float(high))


def ratio(hits: int, cases: int, base_hits: int, base_cases: int) -> Estimate:
    """Koopman's interval for one rate over another, which must be above zero."""
    own, base = hits / cases, base_hits / base_cases

    def excess(supposed: float) -> float:
        # The likeliest base rate, if the ratio were as supposed, is a quadratic's smaller root.
        a, c = (cases + base_cases) * supposed, hits + base_hits
        b = (cases + base_hits) * supposed + hits + base_cases
        p = 2 * c / (b + sqrt(max(b * b - 4 * a * c, 0)))
        variance = supposed * p * ((1 - supposed * p) / cases + supposed * (1 - p) / base_cases)
        return (own - supposed * base) / sqrt(max(variance, 1e-300))

    def bound(z: float) -> float:
        return exp(_root(lambda x: excess(exp(x)) - z, -_FAR, _FAR))

    return Estimate(own / base, bound(Z) if hits else 0.0, bound(-Z))


def paired_difference(only_first: int, only_second: int, pairs: int) -> Estimate:
    """Tango's interval for the first rate less the second, from the pairs that disagree."""

    def excess(supposed: float) -> float:
        b = (2 * pairs - only_first + only_second) * supposed - only_first - only_second
        c = -only_second * supposed * (1 - supposed)
        share = (sqrt(max(b * b - 8 * pairs * c, 0)) - b) / (4 * pairs)
        variance = pairs * (2 * share + supposed * (1 - supposed))
        return (only_first - only_second - pairs * supposed) / sqrt(max(variance, 1e-300))

    return Estimate(
        (only_first - only_second) / pairs,
        -1.0 if only_second == pairs else _root(lambda x: excess(x) - Z, -1, 1),
        1.0 if only_first == pairs else _root(lambda x: excess(x) + Z, -1, 1),
    )


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, were each disagreement as likely to go either way."""
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)))


def _root(function: Callable[[float], float], low: float, high: float) -> float:
    from scipy.optimize import brentq

    return float(brentq(function, low, high, maxiter=500))
