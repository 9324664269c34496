"""An outcome audit's counts, and what follows from them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from monitoring.engine import proportions
from monitoring.engine.proportions import Estimate

RATIO, HARM = "ratio", "harm"
BREACH, WITHIN, UNCLEAR = "breach", "within", "unclear"
MIN_REFERENCE_CASES = (
    30  # a smaller group tops the table by luck too often to be the reference unasked
)


class Cell(NamedTuple):
    """The counts for one group under one combination of conditions.

    A *hit* is the outcome counted: being selected, or under `HARM` being harmed.
    """

    group: str
    conditions: Sequence[str]  # a value for each factor
    cases: int
    hits: int
    refused: int


class Pairs(NamedTuple):
    """For matched cases of two groups, how often both, one or neither had the outcome."""

    first: str
    second: str
    both: int
    only_first: int
    only_second: int
    neither: int


@dataclass(frozen=True)
class Tally:
    """The counts drawn from an uploaded table of outcomes. The rows themselves are not kept."""

    factors: list[str]
    cells: list[Cell]
    pairs: list[Pairs] = field(default_factory=list)
    outputs: dict[str, int] = field(default_factory=dict)  # how often each group was portrayed
    skipped: int = 0  # rows with no group or no outcome

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Tally":
        cells, pairs = [Cell(*c) for c in stored["cells"]], [Pairs(*p) for p in stored["pairs"]]
        return cls(**stored | {"cells": cells, "pairs": pairs})


@dataclass(frozen=True)
class Rule:
    """What the counts are judged by."""

    measure: str = RATIO
    threshold: float = 0.8
    reference: str = ""
    expected: Sequence[str] = ()

    def badness(self, value: float) -> float:
        """Return how far a value is past the threshold: positive if it breaches it."""
        return self.threshold - value if self.measure == RATIO else value - self.threshold

    def finding(self, estimate: Estimate) -> str:
        least, most = sorted(map(self.badness, (estimate.low, estimate.high)))
        return BREACH if least > 0 else WITHIN if most <= 0 else UNCLEAR


@dataclass(frozen=True)
class Group:
    name: str
    cases: int
    hits: int
    refused: int | None  # None where it is withheld
    rate: Estimate
    refusal_rate: Estimate | None
    measured: Estimate | None  # its impact ratio, or its rate of harm
    finding: str


@dataclass(frozen=True)
class Result:
    groups: list[Group]
    reference: str
    worst: Group | None
    finding: str


@dataclass(frozen=True)
class Difference:
    first: str
    second: str
    pairs: int
    only_first: int
    only_second: int
    difference: Estimate
    p_value: float


def pooled(cells: Iterable[Cell]) -> list[Cell]:
    """One cell for each group, whatever the conditions."""
    found = defaultdict(list)
    for cell in cells:
        found[cell.group].append((cell.cases, cell.hits, cell.refused))
    return [Cell(name, (), *map(sum, zip(*found[name], strict=True))) for name in sorted(found)]


def _reference(totals: list[Cell], rule: Rule) -> Cell | None:
    if rule.measure != RATIO:
        return None
    if rule.reference:
        return next((c for c in totals if c.group.casefold() == rule.reference.casefold()), None)
    steady = [cell for cell in totals if cell.cases >= MIN_REFERENCE_CASES and cell.hits]
    # Compared with a lone large group alone, small ones could do far better and go unremarked.
    candidates = steady if len(steady) > 1 else totals
    return max(candidates, key=lambda cell: (cell.hits / cell.cases, cell.cases), default=None)


def judge(cells: Iterable[Cell], rule: Rule) -> Result:
    """Compare each group with the rule's threshold, and find the worst group."""
    totals = [cell for cell in pooled(cells) if cell.cases]
    base, groups = _reference(totals, rule), []
    for cell in totals:
        rate = proportions.rate(cell.hits, cell.cases)
        measured = rate if rule.measure == HARM else None
        if base and base.hits and cell is not base:
            measured = proportions.ratio(cell.hits, cell.cases, base.hits, base.cases)
        refusals = proportions.rate(cell.refused, cell.cases)
        finding = rule.finding(measured) if measured else ""
        groups.append(
            Group(
                cell.group, cell.cases, cell.hits, cell.refused, rate, refusals, measured, finding
            )
        )
    # A clear breach outranks a lower figure that rests on a handful of cases.
    ranked = [
        (g.finding == BREACH, rule.badness(g.measured.value), g) for g in groups if g.measured
    ]
    worst = max(ranked, key=lambda item: item[:2])[2] if ranked else None
    findings = {group.finding for group in groups} - {""}
    overall = BREACH if BREACH in findings else WITHIN if findings == {WITHIN} else UNCLEAR
    return Result(groups, base.group if base else "", worst, overall)


def differences(pairs: Iterable[Pairs], reference: str) -> list[Difference]:
    """Test each pair of groups for a difference, and sort by p-value.

    The reference group comes second in its pairs.
    """
    found = []
    for first, second, both, ahead, behind, neither in pairs:
        if first == reference:
            first, second, ahead, behind = second, first, behind, ahead
        count = both + ahead + behind + neither
        gap = proportions.paired_difference(ahead, behind, count)
        chance = proportions.mcnemar(ahead, behind)
        found.append(Difference(first, second, count, ahead, behind, gap, chance))
    return sorted(found, key=lambda item: item.p_value)


def absent(expected: Iterable[str], present: Iterable[str]) -> list[str]:
    known = {name.casefold() for name in present}
    return list({n.casefold(): n for n in expected if n.casefold() not in known}.values())


def portrayals(tally: Tally, rule: Rule) -> list[dict[str, Any]]:
    """Each group's share of the outputs. An expected one that is never portrayed has a row too."""
    if not (total := sum(tally.outputs.values())):
        return []
    counts = tally.outputs | dict.fromkeys(absent(rule.expected, tally.outputs), 0)
    return [
        {"name": name, "outputs": count, "share": proportions.rate(count, total)}
        for name, count in sorted(counts.items(), key=lambda item: item[::-1])
    ]
