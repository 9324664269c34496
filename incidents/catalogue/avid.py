"""Reading AVID reports. Many real ones fail its own schema, so any key may be odd or absent."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from django.conf import settings

from core.errors import Refused
from core.files import documents
from core.files.tables.dates import ORDERS, read_date
from core.files.tables.shapes import quoted
from incidents.catalogue.items import (
    MAX_IN_A_LIST,
    TERMS,
    Item,
    cut,
    labels,
    line,
    links_in,
    year_in,
)
from incidents.models.catalogue import Catalogue

NOT_AVID = "This is JSON, but no AVID report: it has no `metadata.report_id` or `problemtype`."


def is_json(head: bytes) -> bool:
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    # Under a comment or a Markdown fence it is not valid, and is best refused as JSON.
    return bool(re.match(rb"\s*(?:(?://|```).*\s*)?(\{|\[\s*[{\]])", text))


def items(path: Path, date_order: str | None = None) -> Iterator[Item]:
    """Read an AVID file as catalogue items. It may hold one report, a JSON list, or JSON Lines."""
    with path.open("rb") as file:
        text = documents.read_text(file)
    try:
        whole = documents.parse_json(text)
    except Refused:
        if not re.match(r"\s*\{.*\}[ \t]*\n", text):
            raise
        for number, one in enumerate(text.split("\n"), 1):
            if one.strip():
                yield _item(f"Line {number}", one, date_order)
    else:
        for number, report in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield _item(f"Report {number}", json.dumps(report), date_order)


def _item(where: str, text: str, date_order: str | None) -> Item:
    try:
        report = documents.parse_json(text)
        return Item(where, Catalogue.AVID, *_read(report, date_order))
    except Refused as error:
        return Item(where, problem=str(error))


def _texts(value: Any, *keys: str) -> list[str]:
    """The strings under these keys, through lists and `{lang, value}` wherever they come."""
    if isinstance(value, list):
        return [text for part in value for text in _texts(part, *keys)]
    if isinstance(value, dict):
        lowered = {key.lower(): part for key, part in value.items()}
        return _texts(lowered.get(keys[0] if keys else "value"), *keys[1:])
    is_wanted = not keys or keys in (("name",), ("url",))  # a bare string for `{name}` or `{url}`
    return [value.strip()] if isinstance(value, str) and value.strip() and is_wanted else []


def _day(text: str, date_order: str | None) -> date | None:
    days = set()
    for order in [date_order] if date_order else ORDERS:
        with suppress(ValueError):
            days.add(read_date(text, order))
    if len(days) > 1:
        raise Refused(
            f"The date {quoted(text)} is ambiguous. Say whether the day or the month comes first "
            "with --date-order dmy|mdy, or write it as YYYY-MM-DD."
        )
    return next(iter(days), None)


def _read(report: Any, date_order: str | None) -> tuple[str, dict[str, Any]]:
    def first(*keys: str) -> str:
        return next(iter(_texts(report, *keys)), "")

    number = (first("metadata", "report_id") or first("metadata", "vuln_id")).upper()
    title, description = first("problemtype", "description"), first("description")
    if not (number or title or first("data_type").upper() == "AVID"):
        raise Refused(NOT_AVID)
    if not (title or description):
        raise Refused("It has no description.")
    if number and not re.fullmatch(r"[A-Z0-9][A-Z0-9._-]{0,59}", number):
        raise Refused(f"{quoted(number)} is no id like AVID-2025-R0002.")
    dated = first("reported_date") or first("published_date")
    day = _day(dated, date_order)
    authors = "; ".join(labels(_texts(report, "credit")))
    harms = _texts(report, "impact", "avid", "risk_domain")
    harms += [re.sub(r"/ ", "/", view) for view in _texts(report, "impact", "avid", "sep_view")]
    fields = {
        "title": line(title or description, 500),
        "description": cut(description, settings.MAX_TEXT),
        "occurred_on": day,
        "year": day.year if day else year_in(dated),
        "credit": line(TERMS[Catalogue.AVID].credit + (f" ({authors})" if authors else ""), 500),
        "harms": labels(harms),
        "systems": labels(_texts(report, "affects", "artifacts", "name")),
        "deployer_names": labels(_texts(report, "affects", "deployer")),
        "developer_names": labels(_texts(report, "affects", "developer")),
        "references": links_in(" ".join(_texts(report, "references", "url")))[:MAX_IN_A_LIST],
        "link": f"https://avidml.org/database/{number.lower()}/" if number else "",
    }
    # Scanners write reports that AVID has not yet numbered. Their content tells them apart.
    digest = hashlib.sha256(json.dumps(report, sort_keys=True).encode()).hexdigest()
    return number or f"unnumbered-{digest[:12]}", fields
