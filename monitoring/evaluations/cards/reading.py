"""Taking a card in, and saying what is wrong with it or weak in it."""

import json
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

import yaml

from core.errors import Refused, TooLarge
from core.files import documents
from monitoring.evaluations.cards.schema import SCHEMA

if TYPE_CHECKING:
    from jsonschema import ValidationError

Card = dict[str, Any]

MAX_BYTES = 200_000
MAX_FAULTS = 8
_VERSIONS = [("card_version",), ("system", "version"), ("served_system_addendum", "api_version")]
_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "array": "a list",
    "object": "a set of named fields",
}


def at(card: Any, *path: str) -> Any:
    """A field, or None. The schema checks some parts only in a card about text."""
    for name in path:
        card = card.get(name) if isinstance(card, dict) else None
    return card


def read(file: IO[bytes]) -> Card:
    try:
        text = documents.read_text(file, limit=MAX_BYTES)
        card = documents.parse(text)
    except Refused as error:
        raise type(error)(error, field="file") from None
    if len(json.dumps(card, ensure_ascii=False)) > 2 * MAX_BYTES:
        raise TooLarge("The card is too large once its aliases are written out.", field="file")
    if not documents.is_json(text):
        _restore_versions(card, text)
    if found := faults(card):
        raise Refused(f"This is not a valid Fairness Card. {' '.join(found)}", field="file")
    return card


def _restore_versions(card: Any, text: str) -> None:
    """YAML reads an unquoted version 1.10 as the number 1.1, so go back to what was typed."""
    if numeric := [path for path in _VERSIONS if type(at(card, *path)) in (int, float)]:
        with suppress(yaml.YAMLError):
            typed = yaml.load(text, yaml.BaseLoader)
            for *parents, name in numeric:
                at(card, *parents)[name] = at(typed, *parents, name) or at(card, *parents, name)


def faults(card: Any) -> list[str]:
    from jsonschema import Draft202012Validator

    errors = islice(Draft202012Validator(SCHEMA).iter_errors(card), 100)
    found = list(dict.fromkeys(map(_explain, errors)))
    return found[:MAX_FAULTS] + ["There is more."] * (len(found) > MAX_FAULTS)


def _explain(error: "ValidationError") -> str:
    place = error.json_path.removeprefix("$").removeprefix(".")[:100] or "The card"
    wanted: Any = error.validator_value
    given: Any = error.instance
    if error.validator == "required":
        return f"{place} lacks {', '.join(name for name in wanted if name not in given)}."
    if error.validator == "enum":
        return f"{place} must be one of: {', '.join(wanted)}."
    if error.validator == "pattern":
        return f"{place} must look like 0.1.0."
    kinds = [wanted] if isinstance(wanted, str) else wanted
    is_unquoted = "string" in kinds and isinstance(given, int | float)
    advice = " Put quotes around it." if is_unquoted else ""
    return f"{place} must be {' or '.join(_TYPES[kind] for kind in kinds)}.{advice}"


def evaluated_on(card: Card) -> date | None:
    try:
        return date.fromisoformat(card.get("evaluation_date", "")[:10])
    except ValueError:
        return None


def is_served(card: Card) -> bool:
    return bool(at(card, "system", "surface") == "served-system")


def cautions(card: Card) -> list[str]:
    """What the schema lets through, but a reader should know."""
    doubts = {
        "It describes a served system, but not the layers between the model and its users, "
        "which the format's authors ask for.": is_served(card)
        and not card.get("served_system_addendum"),
        "It does not say whether the bare model or the served system was tested.": not at(
            card, "system", "surface"
        ),
        "Refusals were dropped, so a group that is refused more often does not show.": (
            at(card, "refusal_handling", "retention_policy") == "dropped"
        ),
        "It gives no evaluation date in the form YYYY-MM-DD.": not evaluated_on(card),
        "It names fewer than two groups.": len(card["protected_attributes"]["slices"]) < 2,
        "It defines no metric.": not card["metrics"],
    }
    return [doubt for doubt, holds in doubts.items() if holds]
