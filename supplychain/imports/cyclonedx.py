"""Checking that a document is a sound CycloneDX BOM."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from core.errors import Refused

VERSIONS = ("1.5", "1.6", "1.7")


def check(bom: dict[str, Any]) -> list[str]:
    """Refuse a BOM that breaks its schema or refers to nothing. Gives what is only a warning."""
    version = bom.get("specVersion")
    if version not in VERSIONS:
        given = str(version)[:20]
        raise Refused(f"CycloneDX {', '.join(VERSIONS)} can be read, but specVersion is {given!r}.")
    warnings = []
    for fault in _validator(version).iter_errors(bom):
        # The message may quote a whole component, or every licence that there is.
        said = fault.message
        said = said if len(said) < 200 else f"{said[:120]} … {said[-60:]}"
        message = f"at {fault.json_path[:200]}, {said}"
        # Tools fill a model card with whatever the Hub gave them, and it holds no identity.
        if "modelCard" not in fault.absolute_path:
            raise Refused(f"This is not valid CycloneDX {version}: {message}.")
        warnings.append(f"A model card in the BOM breaks the schema: {message}.")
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
