"""Checking that a document is a sound CycloneDX BOM."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from core.errors import Refused

VERSIONS = ("1.5", "1.6", "1.7")
# Real tools fill these with whatever the Hub gave them, and they say nothing of who made what.
_LOOSE = {"modelCard", "annotations"}


def tidied(value: Any) -> Any:
    """Without two habits of tools that the schema forbids, though their meaning is plain.

    They write null for a field that is absent, and the Hub's lower-case tag for a licence's id.
    Signatures go too: HarmTrace has no key to check them with.
    """
    if isinstance(value, list):
        return [tidied(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {key: tidied(item) for key, item in value.items() if item is not None}
    fields.pop("signature", None)
    licence = fields.get("license")
    if isinstance(licence, dict) and str(licence.get("id")).islower():
        licence["name"] = licence.pop("id")
    return fields


def check(bom: dict[str, Any]) -> list[str]:
    """Refuse a BOM that breaks its schema or refers to nothing. Gives what is only a warning."""
    version = bom.get("specVersion")
    if version not in VERSIONS:
        given = str(version)[:20]
        raise Refused(f"CycloneDX {', '.join(VERSIONS)} can be read, but specVersion is {given!r}.")
    from jsonschema.exceptions import best_match  # slow

    warnings = []
    for broad in _validator(version).iter_errors(bom):
        fault = best_match([broad])
        # The message may quote a whole component, or every licence that there is.
        said = fault.message
        said = said if len(said) < 200 else f"{said[:120]} … {said[-60:]}"
        message = f"at {fault.json_path[:200]}, {said}"
        if _LOOSE.isdisjoint(fault.absolute_path):
            raise Refused(f"This is not valid CycloneDX {version}: {message}.")
        warnings.append(f"The BOM breaks its schema, in a part that names no model: {message}.")
    _check_references(bom)
    return warnings[:3]


def _check_references(bom: dict[str, Any]) -> None:
    known = set(_references(bom))
    for entry in bom.get("dependencies", []):
        for ref in (entry["ref"], *entry.get("dependsOn", []), *entry.get("provides", [])):
            if ref not in known and not ref.startswith("urn:cdx:"):  # that is in another BOM
                raise Refused(
                    f"The BOM has a dangling reference: its dependencies name {ref[:100]!r}, "
                    "but nothing in it has that bom-ref."
                )


def _references(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if isinstance(value.get("bom-ref"), str):
            yield value["bom-ref"]
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _references(item)


@cache
def _validator(version: str) -> Any:
    """Made from the library's schemas. Its own validator is quadratic in the components."""
    from jsonschema import Draft7Validator, FormatChecker, ValidationError, validators  # slow
    from referencing import Registry, Resource

    def unique(validator: Any, is_wanted: bool, items: Any, schema: Any) -> Iterator[Any]:
        is_list = is_wanted and isinstance(items, list)
        if is_list and len({json.dumps(item, sort_keys=True) for item in items}) < len(items):
            yield ValidationError("the list holds the same item twice")

    schemas = {
        file.name: json.loads(file.read_bytes())
        for file in (files("cyclonedx.schema") / "_res").iterdir()
        if file.name.endswith(".json")
    }
    registry: Any = Registry().with_resources(
        (f"http://cyclonedx.org/schema/{name}", Resource.from_contents(schema))
        for name, schema in schemas.items()
    )
    return validators.extend(Draft7Validator, {"uniqueItems": unique})(
        schemas[f"bom-{version}.SNAPSHOT.schema.json"],
        registry=registry,
        format_checker=FormatChecker(["date-time", "idn-email"]),
    )
