"""An audit's figures as rows: each group overall, then under each condition."""

from collections.abc import Iterator
from dataclasses import astuple

from monitoring.evaluations.outcomes.figures import Figures

_ESTIMATES = ("rate", "refusal_rate", "measure")
HEADER = [
    "factor",
    "condition",
    "group",
    "reference",
    "cases",
    "counted",
    "refused",
    *(f"{name}{end}" for name in _ESTIMATES for end in ("", "_low", "_high")),
    "finding",
]


def rows(figures: Figures) -> Iterator[list[object]]:
    conditions = [(c.factor, c.value, c.result) for c in figures.sensitivity.conditions]
    for factor, value, result in [("", "", figures.result), *conditions]:
        for group in result.groups:
            estimates = (group.rate, group.refusal_rate, group.measured)
            yield [
                factor,
                value,
                group.name,
                result.reference,
                group.cases,
                group.hits,
                group.refused,
                *(end for found in estimates for end in (astuple(found) if found else [None] * 3)),
                group.finding,
            ]
