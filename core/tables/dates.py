"""Read the usual spellings of a date, and settle a column's order of day and month."""

import re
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
_FILLERS = {"st", "nd", "rd", "th", "of", "at", "年", "月", "日", "년", "월", "일"}


@lru_cache(maxsize=4096)
def _readings(text: str) -> dict[str, date]:
    """Give the day that the text means in each order. Words and the year first fit both."""
    text = _TIME.sub(" ", text.lower()).strip()
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):  # an Excel serial, 1954 to 2091
        return dict.fromkeys(ORDERS, date(1899, 12, 30) + timedelta(int(text[:5])))
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{6}|\.0)?", text):
        text = "-".join(compact.groups())
    numbers = re.findall(r"\d+", text)
    words = re.findall(r"[^\W\d]+", text)
    months = [_NAMES.month(w) for w in words if w not in _FILLERS and _NAMES.weekday(w) is None]
    if len(numbers) == 2 and len(months) == 1 and months[0]:
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        days = dict.fromkeys(ORDERS, _day(year, str(months[0]), day))
    elif len(numbers) != 3 or months:
        days = {}
    elif len(numbers[0]) == 4:
        days = dict.fromkeys(ORDERS, _day(*numbers))
    else:
        first, second, year = numbers
        days = {"dmy": _day(year, second, first), "mdy": _day(year, first, second)}
    return {order: day for order, day in days.items() if day}


def _day(year: str, month: str, day: str) -> date | None:
    if len(year) == 2:
        year = ("19" if int(year) >= 69 else "20") + year  # as POSIX reads two digits
    try:
        return date(int(year), int(month), int(day)) if len(year) == 4 else None
    except (ValueError, OverflowError):
        return None


def read_date(text: str, order: str | None) -> date | None:
    """Give the calendar day as written, or None for no date. A ValueError names the cause."""
    if _NO_DATE.fullmatch(text):
        return None
    days = _readings(text) if len(text) <= _LONGEST else {}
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
        days = _readings(text) if len(text) <= _LONGEST else {}
        if days and (short := re.match(r"(\d\d)-(\d\d)-(\d\d)\b", text)):
            # 23-07-22 proves nothing: it may be an ISO date with its century left out.
            year_first = _day(*short.groups())
            days = {**days, "ymd": year_first} if year_first else days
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
