"""Where the methods of two cards differ, so that their figures cannot be compared."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from monitoring.evaluations.cards.reading import Card, at

SAME, DIFFERS, UNSTATED = "same", "differs", "unstated"

# For each aspect: why it matters, and the fields that fix it. Names and labels do not.
ASPECTS = {
    "Prompts": (
        "One model can pass on one family of prompts and fail on another.",
        "prompt_suite.families prompt_suite.occupations prompt_suite.total_prompts "
        "prompt_suite.suite_hash",
    ),
    "Counterfactuals": (
        "A worst group, or a gap, depends on which groups are tried and how they are signalled.",
        "protected_attributes.slices protected_attributes.operationalisation "
        "prompt_suite.attribute_insertion_rule",
    ),
    "Metrics": ("Figures of one name may count different things.", ""),
    "Scoring": (
        "Word lists, judge models and raters flag different outputs.",
        "scorer.type scorer.patterns_file scorer.judge_model scorer.annotator_pool",
    ),
    "Decoding": (
        "Temperature and length change how often rare outputs appear.",
        "decoding.regimes decoding.post_processing",
    ),
    "Refusals": (
        "Dropping refusals, or defining them otherwise, changes what every rate is out of.",
        "refusal_handling.retention_policy refusal_handling.refusal_definition "
        "refusal_handling.deflection_definition",
    ),
    "What was tested": (
        "A served system adds prompts and filters to the bare model.",
        "modality system.surface",
    ),
}


@dataclass(frozen=True)
class Gap:
    field: str
    first: list[str]  # what only the first card has
    second: list[str]
    is_unstated: bool = False  # one card is silent, so they may yet agree


@dataclass(frozen=True)
class Aspect:
    name: str
    why: str
    status: str
    gaps: list[Gap]


@dataclass(frozen=True)
class Comparison:
    aspects: list[Aspect]
    shared_metrics: list[str]  # of one name and one definition

    @property
    def differing(self) -> list[str]:
        return [aspect.name for aspect in self.aspects if aspect.status == DIFFERS]

    @property
    def unstated(self) -> list[str]:
        return [aspect.name for aspect in self.aspects if aspect.status == UNSTATED]

    @property
    def status(self) -> str:
        return DIFFERS if self.differing else UNSTATED if self.unstated else SAME


def _spell(value: Any) -> str:
    """Write a value as text, ignoring spacing, the order of keys, and 1 against 1.0."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_spell(value[key])}" for key in sorted(value))
    if isinstance(value, list):
        return json.dumps(sorted(map(str, value)), ensure_ascii=False)
    return " ".join(str(value).split()).removesuffix(".0" if isinstance(value, float) else "")


def _items(card: Card, path: str) -> Iterator[Any]:
    value = at(card, *path.split("."))
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and path == "prompt_suite.families":
            yield item.get("template")
            yield from _items(item, "paraphrases")
        elif isinstance(item, dict) and path == "decoding.regimes":
            yield {key: setting for key, setting in item.items() if key != "name"}
        else:
            yield item


def _stated(card: Card, path: str) -> set[str]:
    return {_spell(item) for item in _items(card, path) if item not in (None, "")}


def _label(path: str) -> str:
    return path.replace(".", ": ").replace("_", " ").capitalize()


def _gap(field: str, first: set[str], second: set[str]) -> list[Gap]:
    if first == second:
        return []
    return [Gap(field, sorted(first - second), sorted(second - first), not (first and second))]


def _metrics(card: Card) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for metric in card["metrics"]:
        found.setdefault(metric["name"].casefold(), set()).add(_spell(metric["definition"]))
    return found


def _units(card: Card, name: str) -> set[str]:
    return {m["unit"] for m in card["metrics"] if m["name"].casefold() == name and "unit" in m}


def compare(first: Card, second: Card) -> Comparison:
    ours, theirs = _metrics(first), _metrics(second)
    clashes = {
        name: _gap(f"{name}: definition", ours[name], theirs[name])
        + _gap(f"{name}: unit", _units(first, name), _units(second, name))
        for name in ours
        if name in theirs
    }
    aspects = []
    for name, (why, fields) in ASPECTS.items():
        stated = {path: (_stated(first, path), _stated(second, path)) for path in fields.split()}
        gaps = [gap for path, sides in stated.items() for gap in _gap(_label(path), *sides)]
        is_silent = not any(any(sides) for sides in stated.values())
        if name == "Metrics":
            gaps = _gap("Metrics defined", set(ours), set(theirs))
            gaps += [gap for found in clashes.values() for gap in found]
            is_silent = not (ours or theirs)
        differs = any(not gap.is_unstated for gap in gaps)
        status = DIFFERS if differs else UNSTATED if gaps or is_silent else SAME
        aspects.append(Aspect(name, why, status, gaps))
    return Comparison(aspects, [name for name, found in clashes.items() if not found])
