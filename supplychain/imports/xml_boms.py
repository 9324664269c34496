"""The parts of a CycloneDX BOM in XML that name models, in the shape that JSON gives them."""

import re
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from core.errors import Refused
from core.files import documents

_ROOT = re.compile(r"\{http://cyclonedx\.org/schema/bom/([\d.]+)\}bom")
_TEXTS = ("group", "name", "version", "purl", "author", "publisher")


def is_xml(text: str) -> bool:
    return bool(re.match(r"\s*<(\?xml|(\w+:)?bom\b)", text))


def parse(text: str) -> dict[str, Any]:
    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        raise Refused(f"This is not valid XML: {error}.") from None
    except DefusedXmlException:
        raise Refused("A BOM in XML may not declare entities.") from None
    if not (version := _ROOT.fullmatch(root.tag)):
        raise Refused("This XML is no CycloneDX BOM: its root is not a bom in that namespace.")
    subject = next(iter(_components(root, "metadata")), None)
    return {
        "bomFormat": "CycloneDX",
        "specVersion": version[1],
        "metadata": {"component": subject} | _parties(root, "metadata/", "supplier", "manufacture"),
        "components": _components(root, "components"),
        "services": [
            {"name": _text(item, "name"), "bom-ref": item.get("bom-ref")}
            for item in root.iterfind(".//{*}service[@bom-ref]")
        ],
        "dependencies": [
            {"ref": item.get("ref"), "dependsOn": [other.get("ref") for other in item]}
            for item in _all(root, "dependencies/dependency")
        ],
    }


def _all(element: Element, path: str) -> list[Element]:
    return element.findall("/".join(f"{{*}}{step}" for step in path.split("/")))


def _text(element: Element, path: str) -> str | None:
    return next(((found.text or "").strip() for found in _all(element, path)), None)


def _parties(element: Element, path: str, *roles: str) -> dict[str, Any]:
    return {
        role: {"name": _text(party, "name"), "url": [url.text for url in _all(party, "url")]}
        for role in roles
        for party in _all(element, path + role)
    }


def _components(element: Element, path: str, depth: int = 0) -> list[dict[str, Any]]:
    if depth > documents.MAX_DEPTH:
        raise Refused(documents.TOO_DEEP)
    return [_component(item, depth + 3) for item in _all(element, f"{path}/component")]


def _component(item: Element, depth: int) -> dict[str, Any]:
    authors = [{"name": _text(author, "name")} for author in _all(item, "authors/author")]
    kin = {key: _components(item, f"pedigree/{key}", depth) for key in ("ancestors", "descendants")}
    return {
        **{key: item.get(key) for key in ("type", "bom-ref")},
        **{key: _text(item, key) for key in _TEXTS},
        **_parties(item, "", "supplier", "manufacturer"),
        "authors": authors or None,  # version 1.5 has no such field
        "pedigree": kin if any(kin.values()) else None,
        "components": _components(item, "components", depth),
        "externalReferences": [
            {"type": link.get("type"), "url": _text(link, "url")}
            for link in _all(item, "externalReferences/reference")
        ],
        "properties": [
            {"name": entry.get("name"), "value": (entry.text or "").strip()}
            for entry in _all(item, "properties/property")
        ],
    }
