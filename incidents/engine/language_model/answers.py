"""Checking the parts of an answer. Any of them may be anything that JSON can hold."""

import re
from typing import Any

from incidents.engine.language_model.chat import Json

MAX_WORDS = 16
MAX_CHARACTERS = 120
_REFUSAL = re.compile(
    r"(?:i'?m |i am )?sorry\b|i apologi[sz]e|as an ai\b|n/a$|none$|null$"
    r"|i(?: can(?:no|')t| won't| will not|(?:'m| am) (?:unable|not able) to)"
    r" (?:help|assist|provide|fulfil+|comply|summari[sz]e|do that|answer|engage)",
    re.IGNORECASE,
)
_NOT_PLAIN = re.compile(r"[<>{}\ufffd]|://|www\.|(.)\1{5}|^[=+@]")


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Json]:
    return [item for item in listed(value) if isinstance(item, dict)]


def position(value: Any, count: int) -> int | None:
    """Turn an id into a place in what was sent. Ids run from 1 in each request."""
    return value - 1 if type(value) is int and 1 <= value <= count else None


def short_line(value: Any) -> str:
    """The value as a summary or title, or "" if it is not a short, plain statement."""
    if not isinstance(value, str) or len(value) > 2 * MAX_CHARACTERS:
        return ""
    text = re.sub(r"[*`#]", "", " ".join(value.split())).replace("’", "'")
    line = "".join(filter(str.isprintable, text)).strip("-. ")
    words = line.split()
    is_plain = (
        len(words) <= MAX_WORDS
        and len(line) / 2 < sum(map(str.isalpha, line))
        and len(line) <= MAX_CHARACTERS
        and len(set(words)) > len(words) / 2
        and not (_REFUSAL.match(line) or _NOT_PLAIN.search(line))
    )
    return line if is_plain else ""


def clipped(text: str, limit: int) -> str:
    """A long text by its two ends."""
    return text if len(text) <= limit else f"{text[: limit // 2]} … {text[-limit // 2 :]}"
