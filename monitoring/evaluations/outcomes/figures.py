"""An audit's figures, as a viewer may see them."""

from dataclasses import dataclass, replace
from typing import Any

from core.actors import Actor
from core.errors import Refused
from monitoring.engine import outcomes, sensitivity
from monitoring.engine.outcomes import Cell, Tally
from monitoring.evaluations import selectors
from monitoring.models.evaluations import Data, Evaluation

FLOOR = 11
MAX_DIFFERENCES = 50


@dataclass(frozen=True)
class Figures:
    result: outcomes.Result
    has_refusals: bool
    differences: list[outcomes.Difference]
    untested: list[str]  # expected, but with no case
    never_selected: list[str]
    portrayals: list[dict[str, Any]]
    sensitivity: sensitivity.Sensitivity
    skipped: int
    withheld: list[str]


def _is_small(*counts: int) -> bool:
    return any(0 < count < FLOOR for count in counts)


def _splits_small(cell: Cell) -> bool:
    return _is_small(cell.hits, cell.refused, cell.cases - cell.hits - cell.refused)


def without_small_counts(tally: Tally) -> tuple[Tally, list[str]]:
    """Leave no count of 1 to 10, nor any table from which one could be had by subtraction.

    Figures are then computed from what is left, so no rate or total can give one away.
    """
    totals = outcomes.pooled(tally.cells)
    hidden = {cell.group for cell in totals if _is_small(cell.hits, cell.cases - cell.hits)}
    withheld = [f"the group “{name}”" for name in sorted(hidden)]
    factors, cells = tally.factors, [cell for cell in tally.cells if cell.group not in hidden]
    if factors and any(_is_small(cell.hits, cell.cases - cell.hits) for cell in cells):
        factors, cells = [], outcomes.pooled(cells)
        withheld.append("the figures under each condition")
    if any(map(_splits_small, cells)):
        cells = [cell._replace(refused=0) for cell in cells]
        withheld.append("refusals")
    shown = {cell.group: cell for cell in totals if cell.group not in hidden}

    def is_safe(pair: outcomes.Pairs) -> bool:
        """Whether a table of pairs can be shown without giving a small count away."""
        size, rest = sum(pair[2:]), []
        for name, own in ((pair.first, pair.only_first), (pair.second, pair.only_second)):
            if name not in shown:
                return False
            hits = shown[name].hits - pair.both - own
            rest += [hits, shown[name].cases - size - hits]
        return not _is_small(*pair[2:], *rest)

    pairs = list(filter(is_safe, tally.pairs))
    if len(pairs) < len(tally.pairs):
        withheld.append("paired cases")
    outputs, unportrayed = tally.outputs, sum(c.cases for c in totals) - sum(tally.outputs.values())
    if outputs and (hidden or _is_small(*outputs.values(), unportrayed)):
        outputs = {}
        withheld.append("the groups in outputs")
    if _is_small(tally.skipped):
        withheld.append("the number of rows left out")
    return Tally(factors, cells, pairs, outputs, tally.skipped * (tally.skipped >= FLOOR)), withheld


def _visible(viewer: Actor, audit: Evaluation) -> tuple[Tally, list[str]]:
    if audit.data == Data.SYNTHETIC or selectors.is_inside(viewer, audit):
        return audit.tally, []
    return without_small_counts(audit.tally)


def figures(viewer: Actor, audit: Evaluation) -> Figures:
    (tally, withheld), rule = _visible(viewer, audit), audit.rule
    result = outcomes.judge(tally.cells, rule)
    examined = sensitivity.examine(tally, rule)
    if withheld:  # holding figures back must not soften what they came to
        result = replace(result, finding=audit.finding)
        examined = replace(examined, flip=sensitivity.examine(audit.tally, rule).flip)
    if "refusals" in withheld:  # unknown, which is not zero
        for each in (result, *(condition.result for condition in examined.conditions)):
            each.groups[:] = [replace(g, refused=None, refusal_rate=None) for g in each.groups]
    is_selection = rule.measure == outcomes.RATIO
    return Figures(
        result=result,
        has_refusals=any(group.refused for group in result.groups),
        differences=outcomes.differences(tally.pairs, result.reference)[:MAX_DIFFERENCES],
        untested=outcomes.absent(
            rule.expected, [*(cell.group for cell in audit.tally.cells), *audit.tally.outputs]
        ),
        never_selected=[group.name for group in result.groups if is_selection and not group.hits],
        portrayals=outcomes.portrayals(tally, rule),
        sensitivity=examined,
        skipped=tally.skipped,
        withheld=withheld,
    )


def ranking(viewer: Actor, first: Evaluation, second: Evaluation) -> sensitivity.Ranking:
    """Rank two audits, judging both by the first one's rule."""
    if first.measure != second.measure:
        raise Refused("One audit measures impact ratios and the other rates of harm.")
    return sensitivity.rank(_visible(viewer, first)[0], _visible(viewer, second)[0], first.rule)


def groups_differ(first: Evaluation, second: Evaluation) -> bool:
    ours, theirs = ({cell.group.casefold() for cell in a.tally.cells} for a in (first, second))
    return ours != theirs
