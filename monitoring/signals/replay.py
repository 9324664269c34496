"""The bare subgroup test on two files, report by report, with no batches and no floor."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import nan
from pathlib import Path

import numpy as np

from core.errors import Refused
from core.files.tables import Column, Row, TableError, open_table, preview_table
from core.files.tables.shapes import quoted
from monitoring.engine import subgroup

GROUP = Column("group", required=True)
RATE = Column("base_rate", required=True)
SEQ = Column("seq", required=True)


def replay(
    reports: Path,
    base_rates: Path,
    *,
    alpha: float,
    beta: float,
    max_bytes: int,
    warn: Callable[[str], None],
) -> list[tuple[str, str]]:
    """Each group that alarms, with the `seq` of the report at which it does, earliest first.

    Every other column of the base rates is an attribute, and a blank there stands for any value.
    """
    if not 0 < alpha < 1:
        raise Refused("--alpha must be between 0 and 1.")
    if not 0 < beta < np.inf:
        raise Refused("--beta must be a number above 0.")
    with _reading(base_rates):
        top = preview_table(base_rates, [GROUP, RATE], max_bytes=max_bytes)
    others = (name for at, name in enumerate(top.names) if at not in top.places.values())
    traits = [Column(name, required=True) for name in others if name]
    if not traits:
        raise Refused(f"{base_rates.name} needs a column for each attribute, such as 'age'.")
    groups = _rows(base_rates, [GROUP, RATE, *traits], max_bytes)
    if not groups:
        raise Refused(f"{base_rates.name} lists no group.")
    rows = _rows(reports, [SEQ, *traits], max_bytes)
    rows.sort(key=lambda row: _number(reports, row, SEQ))
    values = {c.name: np.array([_value(row, c) for row in rows], dtype=object) for c in traits}
    for trait in traits:
        named = {_value(group, trait) for group in groups} - {""}
        if named and named.isdisjoint(values[trait.name]):
            warn(
                f"No report's {trait.name} is one that {base_rates.name} names. Check the spelling."
            )
    threshold, alarms = subgroup.log_threshold(len(groups), alpha), []
    for group in groups:
        rate = _number(base_rates, group, RATE)
        if not 0 <= rate <= 1:
            raise Refused(f"{base_rates.name}, line {group.line}: a base rate is from 0 to 1.")
        is_member = np.ones(len(rows), bool)
        for trait in traits:
            if wanted := _value(group, trait):
                is_member &= values[trait.name] == wanted
        at = subgroup.first_alarm(is_member, beta * rate, threshold)
        if at is not None:
            alarms.append((at, group.values["group"]))
    alarms.sort(key=lambda alarm: alarm[0])
    return [(name, rows[at].values["seq"].removesuffix(".0")) for at, name in alarms]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise Refused(f"{path.name}: {error}") from None


def _rows(path: Path, columns: Sequence[Column], max_bytes: int) -> list[Row]:
    with _reading(path):
        rows = list(open_table(path, columns, max_bytes=max_bytes))
    if broken := next((row for row in rows if row.problem), None):
        raise Refused(f"{path.name}, line {broken.line}: {broken.problem}")
    return rows


def _value(row: Row, column: Column) -> str:
    # pandas writes a code such as 2 as 2.0 in a column with blanks, as base rates have.
    return row.values[column.name].casefold().removesuffix(".0")


def _number(path: Path, row: Row, column: Column) -> float:
    text = row.values[column.name]
    # A base rate has no thousands, and a place in a sequence no fraction.
    digits = text.replace(",", "." if column is RATE else "")
    try:
        number = float(digits.removesuffix("%")) / (100 if digits.endswith("%") else 1)
    except ValueError:
        number = nan
    if not np.isfinite(number):
        raise Refused(f"{path.name}, line {row.line}: {column.name} {quoted(text)} is no number.")
    return number
