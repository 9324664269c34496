"""Shares and waiting times, each with its 95% interval. Nothing here imports Django."""

import warnings
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan

from monitoring.engine import proportions


@dataclass(frozen=True)
class Share:
    part: int
    whole: int

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None

    @cached_property
    def interval(self) -> tuple[float | None, float | None]:
        """Wilson's 95% interval."""
        if not self.whole:
            return None, None
        estimate = proportions.rate(self.part, self.whole)
        return estimate.low, estimate.high


@dataclass(frozen=True)
class Step:
    """The share whose wait was over by this many days."""

    days: float
    share: float
    low: float | None
    high: float | None
    at_risk: int  # how many had waited this long


@dataclass
class Waits:
    """Days until something happened. Those still waiting count, or slow teams would look quick."""

    ended: list[float] = field(default_factory=list)
    running: list[float] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.ended) + len(self.running)

    @cached_property
    def curve(self) -> list[Step]:
        """Kaplan-Meier, with log-log intervals."""
        if not self.ended:
            return []
        from scipy import stats

        curve = stats.ecdf(stats.CensoredData(uncensored=self.ended, right=self.running)).cdf
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # there is no interval at 0% or 100%, and SciPy says so
            interval = curve.confidence_interval(method="log-log")
        columns = (curve.probabilities, interval.low.probabilities, interval.high.probabilities)
        moments = {*self.ended, curve.quantiles[-1]}
        everyone = sorted([*self.ended, *self.running])
        return [
            Step(
                days=float(days),
                share=float(share),
                low=None if isnan(low) else float(low),
                high=None if isnan(high) else float(high),
                at_risk=len(everyone) - bisect_left(everyone, days),
            )
            for days, share, low, high in zip(curve.quantiles, *columns, strict=True)
            if days in moments
        ]

    @property
    def median(self) -> float | None:
        # A product of fractions can fall a rounding error short of one half.
        return next((step.days for step in self.curve if step.share >= 0.5 - 1e-9), None)

    @property
    def median_interval(self) -> tuple[float | None, float | None]:
        """Where the curve's bounds cross one half. The upper end may lie beyond what was seen."""
        return (
            next((step.days for step in self.curve if (step.high or 1) >= 0.5), None),
            next((step.days for step in self.curve if (step.low or 0) >= 0.5), None),
        )
