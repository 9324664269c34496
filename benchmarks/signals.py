"""Simulates the false alarms and detections of each signal's method, beside a naive method."""

import sys
from collections.abc import Callable

import numpy as np

from monitoring.engine import fix, subgroup, surge, upstream
from monitoring.engine.logspace import Floats

RUNS = 1000
SEED = 6
Random = np.random.Generator


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def first(alarms: Floats) -> Floats:
    """The look, from 1, at which each run first alarms; infinite if it never does."""
    return np.where(alarms.any(-1), alarms.argmax(-1) + 1, np.inf)


def share(hits: Floats) -> str:
    return f"{hits.mean():.1%}"


def weekly_cycle(days: int) -> Floats:
    return np.where(np.arange(days) % 7 < 5, 1.2, 0.5)


def counts(rng: Random, mean: Floats, dispersion: float, runs: int = RUNS) -> Floats:
    """Daily reports with variance m + cm²."""
    size = (runs, len(mean))
    return rng.poisson(
        mean * (rng.gamma(1 / dispersion, dispersion, size) if dispersion else 1), size
    )


def subgroups(rng: Random) -> None:
    head("Scenario, 2,000 reports", "Alarms", "Median reports", "Repeated 5% z-test")
    n = np.arange(1, 2001)
    for name, shares, null, groups in [
        ("No excess: 20 groups of 5%, β = 1", [0.05] * 20, 0.05, 20),
        ("No excess: one group, at its limit of 15%", [0.15], 0.15, 1),
        ("Users 10%, reports 30%", [0.3], 0.15, 20),
        ("Users 10%, reports 20%", [0.2], 0.15, 20),
        ("Users 2%, reports 8%", [0.08], 0.03, 20),
    ]:
        # The evidence grows with the members, so each look has a least number that alarms.
        evidence = subgroup.log_evidence(np.arange(2001), n[:, None], null)
        least = first(evidence >= subgroup.log_threshold(groups)) - 1
        least_naive = np.where(n >= 25, n * null + 1.645 * np.sqrt(n * null * (1 - null)), np.inf)
        group_of = np.searchsorted(np.cumsum(shares), rng.random((4 * RUNS, len(n))))
        ours = naive = np.zeros(group_of.shape, bool)
        for group in range(len(shares)):
            members = (group_of == group).cumsum(-1)
            ours, naive = ours | (members >= least), naive | (members > least_naive)
        median = np.median(first(ours))
        row(
            name,
            share(ours.any(-1)),
            f"{median:.0f}" if median < np.inf else "",
            share(naive.any(-1)),
        )


def surges(rng: Random) -> None:
    head(
        "Daily mean, dispersion",
        "False alarms a year",
        "Daily 3σ rule",
        "Tripling: caught in 14 days",
        "Median days",
    )
    start = surge.BASELINE_FROM
    for mean, dispersion in [(0.2, 0.3), (2, 0), (2, 0.3), (20, 0.3), (5, 1)]:
        steady = counts(rng, mean * weekly_cycle(start + 365), dispersion)
        false = surge.watch(steady, np.ones(start + 365)).alarms[:, start:].sum(-1)
        windows = np.lib.stride_tricks.sliding_window_view(steady, 56, axis=-1)
        usual = windows[:, :365].mean(-1)
        naive = (steady[:, start:] > usual + 3 * np.sqrt(usual)).sum(-1)
        days = np.arange(start + 35)
        means = mean * weekly_cycle(len(days)) * np.where(days < start + 14, 1, 3)
        alarms = surge.watch(counts(rng, means, dispersion), np.ones(len(days))).alarms
        delay = first(alarms[:, start + 14 :])
        median = f"{np.median(delay):.0f}".replace("inf", "over 21")
        row(
            f"{mean}, {dispersion}",
            f"{false.mean():.3f}",
            f"{naive.mean():.1f}",
            share(delay <= 14),
            median,
        )


def upstreams(rng: Random) -> None:
    head("Scenario", "Signals, 1 pattern", "Median week", "Of 10 patterns", "Pooled odds ratio")
    for name, users, spread, odds, noisy in [
        ("No effect", 6, 0.5, 1, 0),
        ("No effect, deployers differ more", 6, 1, 1, 0),
        ("One noisy deployer", 6, 0.5, 1, 1),
        ("Two noisy deployers", 6, 0.5, 1, 2),
        ("Odds ×4", 6, 0.5, 4, 0),
        ("Odds ×4, 12 deployers", 12, 0.5, 4, 0),
        ("Odds ×2, 12 deployers", 12, 0.5, 2, 0),
    ]:
        on_model = np.arange(users + 18) < users
        size = (RUNS, 1, len(on_model))
        own_odds = rng.lognormal(np.log(0.05 / 0.95), spread, size) * np.where(on_model, odds, 1)
        shares, volume = own_odds / (1 + own_odds), rng.lognormal(np.log(5), 1, size)
        shares[..., :noisy], volume[..., :noisy] = 0.6, 50
        weekly = rng.poisson(volume, (RUNS, 26, len(on_model)))
        k, n = rng.binomial(weekly, shares).cumsum(1), weekly.cumsum(1)
        parts = zip(np.split(k, 50), np.split(n, 50), strict=True)
        evidence = np.concatenate([upstream.log_evidence(*part, on_model) for part in parts])
        evidence[~upstream.can_run(k, n, on_model)] = -np.inf
        one, ten = (first(evidence >= upstream.log_threshold(patterns)) for patterns in (1, 10))
        a, b, c, d = (
            v[..., side].sum(-1) + 0.5 for side in (on_model, ~on_model) for v in (k, n - k)
        )
        pooled = np.log(a * d / (b * c)) > 1.96 * np.sqrt(1 / a + 1 / b + 1 / c + 1 / d)
        week = f"{np.median(one[one < np.inf]):.0f}" if odds > 1 else ""
        row(name, share(one < np.inf), week, share(ten < np.inf), share(pooled.any(-1)))


def fixes(rng: Random) -> None:
    head("Scenario", "Reports fell", "Median day", "Have not halved", "Daily z-test says fell")
    day = np.arange(-fix.DAYS, fix.DAYS)  # the fix lands as day 0 begins
    even = np.ones(len(day))

    def after(factor: float) -> Floats:
        return np.where(day < 0, 1, factor)

    def peak(at: int, half_life: float) -> Floats:
        """From 3 a day to 30, in a rise of one week."""
        rise = np.clip(1 + (day - at) / 7, 0, 1)
        return 3 + 27 * np.where(day < at, rise, 0.5 ** ((day - at) / half_life))

    for name, mean, usage in [
        ("Does nothing, steady 3 a day", 3 * even, even),
        ("Does nothing, at a peak of 30 that halves in 3 days", peak(0, 3), even),
        ("The same, a week after the peak", peak(-7, 3), even),
        ("Does nothing; usage halves, and is sent", 3 * after(0.5), after(0.5)),
        ("Does nothing; usage halves, unsent", 3 * after(0.5), even),
        ("Cuts 80%, 3 a day", 3 * after(0.2), even),
        ("Cuts 80%, 1 a day", after(0.2), even),
        ("Cuts 50%, 3 a day", 3 * after(0.5), even),
        ("Cuts 90%, after three weeks at 20 a day", np.where(day < -21, 0, 20) * after(0.1), even),
        ("Cuts 80%, at a peak that halves in 7 days", peak(0, 7) * after(0.2), even),
    ]:
        waiting = counts(rng, mean * weekly_cycle(len(day)), 0.1, 4 * RUNS)
        by_delay = []
        for _ in range(fix.DELAY + 1):  # a geometric delay, three days on average
            by_delay.append(rng.binomial(waiting, 0.25))
            waiting = waiting - by_delay[-1]
        found = fix.weigh(np.sum(by_delay, axis=0), usage)
        fell, stayed = first(found.fell), first(found.not_halved)
        weeks = fell[fell < stayed]
        median = f"{7 * np.median(weeks) + fix.DELAY:.0f}" if len(weeks) > RUNS else ""
        row(name, share(fell < stayed), median, share(stayed < fell), share(_naive_fall(by_delay)))


def _naive_fall(by_delay: list[Floats]) -> Floats:
    """Each day, test the harms known so far against the fortnight before, at 5%."""
    known = np.cumsum(by_delay, axis=0)
    said = np.zeros(known.shape[1], bool)
    for since in range(1, fix.DAYS + 1):
        days = np.arange(fix.DAYS - 14, fix.DAYS + since)
        seen = known[np.minimum(days[-1] - days, fix.DELAY), :, days]
        later, total, q = seen[14:].sum(0), seen.sum(0), since / (since + 14)
        said |= later < total * q - 1.645 * np.sqrt(total * q * (1 - q))
    return said


METHODS: dict[str, Callable[[Random], None]] = {
    method.__name__: method for method in (subgroups, surges, upstreams, fixes)
}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or METHODS:
        METHODS[chosen](np.random.default_rng(SEED))
