"""Read the usual spellings of a date, and settle a column's order of day and month."""

import re
import time
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

from dateutil.parser import parserinfo

from .shapes import TableError, quoted

ORDERS = ("dmy", "mdy")

_NAMES = parserinfo()
_LONGEST = 80
_NO_DATE = re.compile(
    r"[-–—?.\s]*|#?n[/.]?a\.?|nan|nat|none|null|nil|\\n|unknown|tbd|0000-00-00[ 0:]*", re.IGNORECASE
)
_TIME = re.compile(
    r"(?:(?<=\d)t|(?<![\d:]))\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\b\.?)?"
    r"(?:\s*(?:z|utc|[a-z]{1,3}t)\b)?(?:\s*[+-]\d\d?(?::?\d\d)?)?(?:\s*[(\[].*[)\]])?"
    r"|(?<=\d)(?:t\d{4,6}(?:z|[+-]\d{4})?|z)$"
)
# `strptime`'s codes in each order, by a date's shape: Y is four digits, n fewer, M a month's name.
# dateutil's parser would fill in missing parts, and swap day and month unasked.
_FORMATS = {
    "nnY": ("dmY", "mdY"),
    "nnn": ("dmy", "mdy"),
    "Ynn": ("Ymd", "Ymd"),
    "YMn": ("Ymd", "Ymd"),
    "nMY": ("dmY", "dmY"),
    "nMn": ("dmy", "dmy"),
    "MnY": ("mdY", "mdY"),
    "Mnn": ("mdy", "mdy"),
}


@lru_cache(maxsize=2**14)
def _dates_by_order(text: str) -> dict[str, date]:
    """Parse a date both day-first and month-first. Named months and ISO dates agree in both."""
    return _days(_TIME.sub(" ", text.lower()).strip()) if len(text) <= _LONGEST else {}


@lru_cache(maxsize=2**14)  # again, since many times share a day
def _days(text: str) -> dict[str, date]:
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):  # an Excel serial, 1954 to 2091
        return dict.fromkeys(ORDERS, date(1899, 12, 30) + timedelta(int(text[:5])))
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{6}|\.0)?$", r"\1-\2-\3", text)
    words = re.findall(r"\d+|[^\W\d年月日년월일]+", text)
    words = [word for word in words if not _NAMES.jump(word) and _NAMES.weekday(word) is None]
    shape = "".join("M" if _NAMES.month(w) else "Y" if len(w) == 4 else "n" for w in words)
    days = {}
    for order, codes in zip(ORDERS, _FORMATS.get(shape, ()), strict=False):
        with suppress(ValueError):
            numbers = " ".join(str(_NAMES.month(w) or f"{int(w):0{len(w)}}") for w in words)
            days[order] = date(*time.strptime(numbers, "%{} %{} %{}".format(*codes))[:3])
    return days


def read_date(text: str, order: str | None) -> date | None:
    """Give the calendar day as written, or None for no date. A ValueError names the cause."""
    if _NO_DATE.fullmatch(text):
        return None
    days = _dates_by_order(text)
    if not days:
        raise ValueError(f"{quoted(text)} is not a whole date. Write it as YYYY-MM-DD.")
    if order and order not in days:
        raise ValueError(f"{quoted(text)} is not a date in the order {order}.")
    return days[order or next(iter(days))]


class OrderEvidence:
    """What the dates of one column show about their order of day and month."""

    def __init__(self) -> None:
        self._proofs: dict[str, str] = {}
        self._doubt = ""

    def add(self, line: int, text: str) -> None:
        days = _dates_by_order(text)
        if days and (short := re.match(r"\d\d-\d\d-\d\d\b", text)):
            # 23-07-22 proves nothing: it may be an ISO date with its century left out.
            with suppress(ValueError):
                days = {**days, "ymd": date(*time.strptime(short[0], "%y-%m-%d")[:3])}
        if len(days) == 1:
            self._proofs.setdefault(next(iter(days)), f"{quoted(text)} on line {line}")
        elif len(set(days.values())) > 1 and not self._doubt:
            self._doubt = (
                f"The date {quoted(text)} on line {line} is ambiguous: "
                f"it could be {' or '.join(map(str, dict.fromkeys(days.values())))}"
            )

    def settle(self) -> str | None:
        """Give the order, or None where every date can be read without it."""
        if len(self._proofs) == 1:
            return next(iter(self._proofs))
        if not self._doubt:
            return None
        mixed = f", and the column mixes {' with '.join(self._proofs.values())}"
        raise TableError(
            f"{self._doubt}{mixed if self._proofs else ''}. "
            "Say whether the day or the month comes first with --date-order dmy|mdy, "
            "or write dates as YYYY-MM-DD.",
            option="date_order",
        )
