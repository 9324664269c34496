"""A card as people read it, and as a file again."""

import json
from dataclasses import dataclass
from typing import Any

import yaml

from monitoring.evaluations.cards.reading import Card

DEEPEST = 5  # below this, a field shows as JSON
_FIRST = (
    "system intended_use fairness_scope protected_attributes prompt_suite decoding "
    "refusal_handling scorer metrics decision_rules"
)


@dataclass(frozen=True)
class Part:
    """One piece of a card, ready to show: a text, a list, named fields or a table."""

    text: str = ""
    items: list["Part"] | None = None
    fields: list[tuple[str, "Part"]] | None = None
    columns: list[str] | None = None
    rows: list[list["Part"]] | None = None


def _label(name: Any) -> str:
    return str(name).replace("_", " ").capitalize()


def _part(value: Any, depth: int = 0) -> Part:
    if depth > DEEPEST and isinstance(value, dict | list):
        return Part(text=json.dumps(value, ensure_ascii=False))
    if isinstance(value, dict):
        columns = value.get("columns")  # with rows, this is how the format's authors give results
        is_table = isinstance(columns, list) and _all(value.get("rows"), list)
        rest = {k: v for k, v in value.items() if not (is_table and k in ("columns", "rows"))}
        fields = [(_label(name), _part(item, depth + 1)) for name, item in rest.items()]
        if is_table:
            fields.append(("Table", _table(value["columns"], value["rows"])))
        return Part(fields=fields)
    if _all(value, dict):
        names = list(dict.fromkeys(name for item in value for name in item))
        is_flat = not any(isinstance(v, list | dict) for item in value for v in item.values())
        if is_flat and len(names) <= 5:
            return _table(names, [[item.get(name) for name in names] for item in value])
    if _all(value, int):
        return Part(text=", ".join(map(str, value)))
    if isinstance(value, list):
        return Part(items=[_part(item, depth + 1) for item in value])
    return Part(text="" if value is None else str(value))


def _all(value: Any, kind: type) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(v, kind) for v in value)


def _table(columns: list[Any], rows: list[list[Any]]) -> Part:
    cells = [[_part(cell, DEEPEST + 1) for cell in row] for row in rows]
    return Part(columns=list(map(_label, columns)), rows=cells)


def sections(card: Card) -> list[tuple[str, Part]]:
    """The loose fields, then the method in the order that it was applied, then the rest."""
    loose = {name: value for name, value in card.items() if not isinstance(value, dict | list)}
    names = dict.fromkeys([*(name for name in _FIRST.split() if name in card), *card])
    rest = [(_label(name), _part(card[name])) for name in names if name not in loose]
    return [("The card", _part(loose)), *rest]


def as_yaml(card: Card) -> str:
    return yaml.safe_dump(card, sort_keys=False, allow_unicode=True, width=100)


def as_json(card: Card) -> str:
    return json.dumps(card, ensure_ascii=False, indent=2) + "\n"
