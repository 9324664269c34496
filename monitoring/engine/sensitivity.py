"""Whether an audit's conclusion, or the ranking of two, depends on the conditions of the test."""

from collections import defaultdict
from dataclasses import dataclass

from monitoring.engine.outcomes import BREACH, WITHIN, Cell, Result, Rule, Tally, judge
from monitoring.engine.proportions import Estimate

CLEAR, POSSIBLE, NONE = "clear", "possible", "none"
MAX_COMBINATIONS = 24
OVERALL = ("All cases", "")

Key = tuple[str, str]  # a factor, and its value


@dataclass(frozen=True)
class Condition:
    factor: str
    value: str
    result: Result


@dataclass(frozen=True)
class Sensitivity:
    conditions: list[Condition]
    worst: Condition | None
    flip: str


@dataclass(frozen=True)
class Comparison:
    factor: str
    value: str
    first: Estimate
    second: Estimate
    ahead: str  # "first", "second", or "" for a tie
    is_clear: bool  # the intervals do not overlap


@dataclass(frozen=True)
class Ranking:
    contests: list[Comparison]
    flip: str


def _slices(tally: Tally) -> dict[Key, list[Cell]]:
    """The cells under each value of each factor, then under each combination if there are few."""
    slices: dict[Key, list[Cell]] = defaultdict(list)
    for place, factor in enumerate(tally.factors):
        for cell in tally.cells:
            slices[factor, cell.conditions[place]].append(cell)
    combinations = {tuple(cell.conditions) for cell in tally.cells}
    if len(tally.factors) > 1 and len(combinations) <= MAX_COMBINATIONS:
        for cell in tally.cells:
            slices[" × ".join(tally.factors), ", ".join(cell.conditions)].append(cell)
    # Dropping refusals is a choice of the evaluator's too, and can hide who is turned away.
    if any(cell.refused for cell in tally.cells):
        slices["refusals", "counted"] = tally.cells
        slices["refusals", "dropped"] = [
            cell._replace(cases=cell.cases - cell.refused, refused=0) for cell in tally.cells
        ]
    return slices


def _measured(result: Result) -> Estimate | None:
    return result.worst.measured if result.worst else None


def examine(tally: Tally, rule: Rule) -> Sensitivity:
    """Judge an audit under each condition, and say whether its finding flips."""
    conditions = [Condition(*key, judge(cells, rule)) for key, cells in _slices(tally).items()]
    scored = [(rule.badness(found.value), c) for c in conditions if (found := _measured(c.result))]
    findings = {condition.result.finding for _, condition in scored}
    sides = {badness > 0 for badness, _ in scored}
    flip = CLEAR if {BREACH, WITHIN} <= findings else POSSIBLE if len(sides) > 1 else NONE
    worst = max(scored, key=lambda item: item[0])[1] if scored else None
    return Sensitivity(conditions, worst, flip)


def rank(first: Tally, second: Tally, rule: Rule) -> Ranking:
    """Compare the worst group of each, overall and under every condition that both have."""
    ours, theirs = ({OVERALL: tally.cells, **_slices(tally)} for tally in (first, second))
    contests = []
    for key in (key for key in ours if key in theirs):
        a, b = (_measured(judge(side[key], rule)) for side in (ours, theirs))
        if a and b:
            lead = round(rule.badness(b.value) - rule.badness(a.value), 12)
            ahead = "first" if lead > 0 else "second" if lead < 0 else ""
            contests.append(Comparison(*key, a, b, ahead, a.high < b.low or b.high < a.low))
    both = {"first", "second"}
    if both <= {contest.ahead for contest in contests if contest.is_clear}:
        return Ranking(contests, CLEAR)
    return Ranking(contests, POSSIBLE if both <= {c.ahead for c in contests} else NONE)
