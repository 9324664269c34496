"""Counting a table of cases. No row outlives this module."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import IO

from core.errors import Refused
from core.files.tables import Column, Row
from core.files.tables.shapes import quoted
from monitoring.engine.outcomes import RATIO, Cell, Pairs, Tally
from monitoring.evaluations import uploads
from monitoring.evaluations.outcomes import spellings
from monitoring.evaluations.outcomes.spellings import BLANK, NO, NO_GROUP, YES, plain, word
from supplychain.versions import version_key

MAX_VALUES = 50  # of one column
MAX_FACTORS = 8
MAX_CELLS = 5000
LONGEST = 100
EVERYONE, UNSTATED = "All cases", "not stated"


@dataclass(frozen=True)
class Layout:
    """What the uploader says of a table that does not use the usual names."""

    group_columns: Sequence[str] = ()  # several are crossed
    outcome_column: str = ""
    counted: Sequence[str] = ()  # the outcomes that are hits; any other is then a miss
    condition_columns: Sequence[str] = ()


class _Labels:
    """The values of one column, each under the spelling that it first had."""

    def __init__(self, column: str) -> None:
        self.column = column
        self.known: dict[str, str] = {}

    def of(self, value: str, line: int) -> str:
        label = self.known.setdefault(plain(value).casefold(), plain(value))
        if len(label) > LONGEST:
            raise uploads.fault(line, f"The {self.column} is over {LONGEST} characters long.")
        if len(self.known) > MAX_VALUES:
            raise uploads.fault(
                line, f"There are over {MAX_VALUES} values of {self.column}. Put them in bands."
            )
        return label


class _Counts:
    """The running counts for one release in a table."""

    def __init__(self) -> None:
        self.cells: dict[tuple[str, tuple[str, ...]], list[int]] = defaultdict(lambda: [0, 0, 0])
        self.sets: dict[tuple[str, ...], dict[str, bool]] = defaultdict(dict)
        self.outputs: Counter[str] = Counter()
        self.skipped = 0

    def tally(self, factors: list[str]) -> Tally:
        if len(self.cells) > MAX_CELLS:
            limit = f"Groups and conditions make over {MAX_CELLS:,} combinations. Use fewer."
            raise Refused(limit, field="file")
        paired: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        for members in self.sets.values():
            for (first, a), (second, b) in combinations(sorted(members.items()), 2):
                paired[first, second][2 * (not a) + (not b)] += 1
        return Tally(
            factors,
            [Cell(*key, *self.cells[key]) for key in sorted(self.cells)],
            [Pairs(*key, *paired[key]) for key in sorted(paired)],
            dict(sorted(self.outputs.items())),
            self.skipped,
        )


def _columns(layout: Layout, measure: str) -> tuple[list[Column], Column, list[Column]]:
    def named(names: Sequence[str]) -> list[Column]:
        return [Column(name, required=True) for name in dict.fromkeys(names)]

    if len(layout.condition_columns) > MAX_FACTORS:
        raise Refused(f"Name at most {MAX_FACTORS} columns.", field="condition_columns")
    groups = named(layout.group_columns) or [replace(spellings.GROUP, required=measure == RATIO)]
    outcome = replace(spellings.OUTCOME[measure], required=True)
    if layout.outcome_column:
        outcome = Column(layout.outcome_column, required=True)
    return groups, outcome, named(layout.condition_columns) or spellings.CONDITIONS


def _outcome(row: Row, column: str, measure: str, counted: set[str]) -> tuple[bool, bool] | None:
    """Whether it is a hit, and whether it is a refusal. None if the row does not say."""
    said, flag = word(row.values[column]), word(row.values["refused"])
    if column == "refused":  # the uploader named it as the outcome
        flag = ""
    if flag not in YES | NO | BLANK:
        raise uploads.fault(row.line, f"Write yes or no under “refused”, not {quoted(flag)}.")
    if flag in YES or (said in spellings.REFUSALS and said not in counted):
        return False, True
    if said in BLANK:
        return None
    is_hit = said in counted if counted else spellings.is_hit(said, measure)
    if is_hit is None:
        raise uploads.fault(
            row.line,
            f"The outcome {quoted(row.values[column])} is not one that is known. Write yes, no or "
            "refused, or name the outcomes that count. Turn a score into the decision it leads to.",
        )
    return is_hit, False


def _condition(value: str) -> str:
    return UNSTATED if word(value) in NO_GROUP else value


def count(file: IO[bytes], layout: Layout, measure: str) -> dict[str, Tally]:
    """A tally for each release that the table names, or one under the name ""."""
    groups, outcome, conditions = _columns(layout, measure)
    taken = {word(column.name) for column in (*groups, outcome)}
    conditions = [column for column in conditions if word(column.name) not in taken]
    counted = set(map(word, layout.counted))
    releases: dict[str, _Counts] = defaultdict(_Counts)
    spelt: dict[object, str] = {}  # each version as the table first writes it
    with uploads.table(file, [*groups, outcome, *conditions, *spellings.OPTIONAL]) as rows:
        factors = [_Labels(column.name) for column in conditions if column.name in rows.found]
        names, portrayed = _Labels("group"), _Labels("output group")
        for row in rows:
            if row.problem:
                raise uploads.fault(row.line, row.problem)
            values, line = row.values, row.line
            version = values["release"].strip()
            counts = releases[spelt.setdefault(version_key(version), version)]
            parts = [values[column.name] for column in groups if column.name in rows.found]
            result = _outcome(row, outcome.name, measure, counted)
            if result is None or any(word(part) in NO_GROUP for part in parts):
                counts.skipped += 1
                continue
            group = names.of(" / ".join(parts) or EVERYONE, line)
            under = tuple(factor.of(_condition(values[factor.column]), line) for factor in factors)
            for place, amount in enumerate((1, *result)):
                counts.cells[group, under][place] += amount
            if word(values["output_group"]) not in NO_GROUP:
                counts.outputs[portrayed.of(values["output_group"], line)] += 1
            if word(values["pair"]) not in BLANK:
                members = counts.sets[plain(values["pair"]), plain(values["repeat"]), *under]
                if group in members:
                    raise uploads.fault(
                        line,
                        f"The pair {quoted(values['pair'])} has the group {quoted(group)} twice. "
                        "Give each pair its own id, or number its repeats in a column “repeat”.",
                    )
                members[group] = result[0]
    columns = [factor.column for factor in factors]
    tallies = {name: counts.tally(columns) for name, counts in releases.items() if counts.cells}
    if not tallies:
        raise Refused("No row has both a group and an outcome.", field="file")
    if counted and not any(cell.hits for tally in tallies.values() for cell in tally.cells):
        raise Refused("No row has such an outcome. Check its spelling.", field="counted")
    return tallies
