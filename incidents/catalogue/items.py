"""What each catalogue's reader gives, and how it tidies the values."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from incidents.models.catalogue import Catalogue

MAX_IN_A_LIST = 60


class Terms(NamedTuple):
    home: str
    licence: str
    licence_link: str
    credit: str


_CC = ("CC BY-SA 4.0", "https://creativecommons.org/licenses/by-sa/4.0/")
TERMS: dict[str, Terms] = {
    Catalogue.AIID: Terms(
        "https://incidentdatabase.ai/", *_CC, "AI Incident Database, Responsible AI Collaborative"
    ),
    Catalogue.AIAAIC: Terms("https://www.aiaaic.org/aiaaic-repository", *_CC, "AIAAIC"),
    Catalogue.AVID: Terms(
        "https://avidml.org/database/",
        "MIT",
        "https://github.com/avidml/avid-db/blob/main/LICENSE",
        "AI Vulnerability Database",
    ),
    Catalogue.SAMPLE: Terms("", "Apache-2.0", "", "Invented for this demo"),
}


@dataclass(frozen=True)
class Item:
    """One row or report. `fields` holds only what its file has a place for."""

    where: int | str  # a line; or words, in anything but a lone table
    source: str = ""
    source_id: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    is_ruling: bool = False
    problem: str = ""


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def line(text: str, limit: int = 200) -> str:
    return cut(" ".join(text.split()), limit)


def labels(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(line, texts))))[:MAX_IN_A_LIST]


def links_in(text: str) -> list[str]:
    """The web addresses in a text. No other scheme ever becomes a link."""
    found = (url.rstrip(".,;") for url in re.findall(r"(?i)\bhttps?://[^\s<>\"]+", text))
    return list(dict.fromkeys(url for url in found if len(url) <= 1000 and host_of(url)))


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def year_in(text: str) -> int | None:
    """Find the first year in a text. A spreadsheet may have written it as 2,025."""
    text = re.sub(r"^([12])[,. ](?=\d{3}(?!\d))", r"\1", unicodedata.normalize("NFKC", text))
    found = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", text)
    return int(found[0]) if found else None
