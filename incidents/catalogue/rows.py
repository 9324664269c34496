"""Turning a row of AIID or AIAAIC into an item. A `Refused` says why a row cannot be one."""

import re
from collections.abc import Callable
from typing import Any

from django.conf import settings

from core.errors import Refused
from core.files.tables import Row
from core.files.tables.shapes import quoted
from incidents.catalogue.items import Item, cut, host_of, labels, line, links_in, year_in
from incidents.catalogue.names import from_slug
from incidents.models.catalogue import Catalogue

_HARMS = ("issues", "individual harms", "societal harms", "environmental harms")
_DOMAINS = ("discrim", "privacy", "misinf", "malicious", "human", "socio", "(ai system )?safety")
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)\'""")


def aiid(row: Row, found: set[str]) -> Item:
    number = _number(row, "incident id")
    words = f"{row.values['description']} {row.values['title']}"[: settings.MAX_TEXT]

    def names(cell: str) -> list[str]:
        return labels(from_slug(name, words) for name in _list(cell, commas=1))

    fields = _shared(row, found, names) | {"link": f"https://incidentdatabase.ai/cite/{number}/"}
    if row.values["risk domain"]:
        fields |= _classification(row)
    return Item(row.line, Catalogue.AIID, number, fields)


def aiaaic(row: Row, found: set[str]) -> Item:
    given = row.values["entry id"]
    number = re.fullmatch(r"(?:AIAAIC)?[ #-]*([0-9]{1,9}[A-Z]?)", given.upper())
    if not number:
        raise Refused(f"{quoted(given)} is no id like AIAAIC0123." if given else "It has no id.")
    fields = _shared(row, found, lambda cell: _list(cell, commas=3))
    if found.intersection(_HARMS):
        fields["harms"] = labels(label for name in _HARMS for label in _list(row.values[name]))
    if found & {"links", "description"}:
        text = f"{row.values['description']} {row.values['links']}"
        links = links_in(text)
        own = next((link for link in links if host_of(link) == "aiaaic.org"), "")
        prose = re.sub(r"(?i)\b[a-z]+://\S+", "", text).strip(" \n;,")
        fields |= {"link": own, "description": cut(prose, settings.MAX_TEXT)}
        fields["references"] = [link for link in links if link != own][:60]
    return Item(row.line, Catalogue.AIAAIC, f"AIAAIC{number[1]}", fields)


def classification(row: Row, found: set[str]) -> Item:
    number = _number(row, "incident id")
    if row.values["published"].lower() in ("false", "no", "n", "0"):
        raise Refused("Its editors have not published this classification.")
    return Item(row.line, Catalogue.AIID, number, _classification(row), is_ruling=True)


def duplicate(row: Row, found: set[str]) -> Item:
    number, true = _number(row, "duplicate id"), _number(row, "true id")
    if number == true:
        raise Refused(f"Incident {number} cannot be a duplicate of itself.")
    return Item(row.line, Catalogue.AIID, number, {"duplicate_of": true}, is_ruling=True)


def _number(row: Row, column: str) -> str:
    given = row.values[column]
    number = re.fullmatch(r"(?:aiid|incident)?[ #-]*([0-9]{1,9})", given.lower().replace(",", ""))
    if not number:
        raise Refused(f"The {column} {quoted(given)} is no number." if given else "It has no id.")
    return str(int(number[1]))


def _classification(row: Row) -> dict[str, Any]:
    given = row.values["risk domain"]
    for domain, start in enumerate(_DOMAINS, 1):
        if re.match(rf"{domain}\b|{start}", given, re.IGNORECASE):
            return {"domain": domain, "subdomain": line(row.values["risk subdomain"])}
    raise Refused(
        f"{quoted(given)} is none of MIT's seven domains." if given else "It has no domain."
    )


def _shared(row: Row, found: set[str], names: Callable[[str], list[str]]) -> dict[str, Any]:
    values, day = row.values, row.dates["date"]
    if not values["title"]:
        raise Refused("It has no title or headline.")
    by_column: dict[str, dict[str, Any]] = {
        "title": {"title": line(values["title"], 500)},
        "description": {"description": cut(values["description"], settings.MAX_TEXT)},
        "date": {"occurred_on": day, "year": day.year if day else year_in(values["date"])},
        "deployers": {"deployer_names": names(values["deployers"])},
        "developers": {"developer_names": names(values["developers"])},
        "systems": {"systems": names(values["systems"])},
        "sectors": {"sectors": _list(values["sectors"])},
    }
    return {k: v for name in found & by_column.keys() for k, v in by_column[name].items()}


def _list(cell: str, commas: int = 100) -> list[str]:
    """Split a cell into a list: as JSON or Python, at semicolons, or at `commas` commas or more."""
    if cell.startswith("[") and cell.endswith("]"):
        if parts := _QUOTED.findall(cell[: settings.MAX_TEXT]):
            return labels(_unescaped(double or single) for double, single in parts)
        cell = cell[1:-1]
    is_by_comma = ";" not in cell and cell.count(",") >= commas
    # ", Inc." ends a name, and does not begin another.
    return labels(re.split(r",(?! ?(?i:inc|ltd|llc)\b)" if is_by_comma else "[;\n]", cell))


def _unescaped(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        said = chr(int(match[1], 16)) if match[1] else match[2]
        return said if said.isprintable() else " "

    return re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", character, text)
