"""Reading JSON and YAML that strangers wrote, within limits of size, depth and expansion."""

import json
import math
import re
from typing import IO, Any

import yaml

from core.errors import Refused, TooLarge

MAX_BYTES = 20_000_000
MAX_YAML = 500_000  # characters: YAML is read a hundred times slower than JSON
MAX_VALUES = 200_000  # of a YAML document, with its aliases written out
MAX_DEPTH = 64

TOO_DEEP = f"The document is nested more than {MAX_DEPTH} levels deep."
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def read_text(file: IO[bytes], *, limit: int = MAX_BYTES) -> str:
    """The file's text, whichever encoding and line ends it was saved with."""
    data = file.read(limit + 1)
    if len(data) > limit:
        raise TooLarge(f"The file may be at most {limit:,} bytes.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text:
        raise Refused("This is not a text file.")
    if not text.strip():
        raise Refused("The file is empty.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_json(text: str) -> bool:
    return text.lstrip()[:1] in ("{", "[")


def parse(text: str) -> Any:
    """A JSON or YAML document, as values that JSON, the database and the log can all hold."""
    return parse_json(text) if is_json(text) else parse_yaml(text)


def parse_json(text: str) -> Any:
    try:
        return _plain(json.loads(text))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise Refused(f"This is not valid JSON ({where}): {error.msg}.") from None
    except RecursionError:
        raise Refused(TOO_DEEP) from None
    except ValueError:
        raise Refused("The document holds a number that is too long.") from None


class _Loader(yaml.SafeLoader):
    """Leaves dates as the text that they were written in."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def parse_yaml(text: str) -> Any:
    if len(text) > MAX_YAML:
        raise TooLarge(f"A YAML document may be at most {MAX_YAML:,} characters.")
    try:
        _measure(text)
        return _plain(yaml.load(text, _Loader))
    except yaml.MarkedYAMLError as error:
        where = f" (line {error.problem_mark.line + 1})" if error.problem_mark else ""
        raise Refused(f"This is not valid YAML{where}: {str(error.problem)[:200]}.") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError):
        raise Refused("This is not valid YAML: it holds a value that cannot be read.") from None


def _measure(text: str) -> None:
    """Count what the aliases would expand to, without expanding them."""
    sizes: dict[str | None, int] = {}  # by anchor
    unclosed: list[tuple[str | None, int]] = []  # each collection's anchor, and the count before it
    count = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in unclosed):
                raise Refused("A YAML alias refers to the value that holds it.")
            count += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            count += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, count))
            count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unclosed.pop()
            sizes[anchor] = count - before
        if len(unclosed) > MAX_DEPTH:
            raise Refused(TOO_DEEP)
        if count > MAX_VALUES:
            raise TooLarge(f"The YAML and its aliases expand to more than {MAX_VALUES:,} values.")


def _plain(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise Refused(TOO_DEEP)
    if isinstance(value, dict):
        return {str(_plain(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None  # real model cards give `.nan` as a score
    if isinstance(value, int):
        if value.bit_length() > 1000:
            raise Refused("The document holds a number that is too long.")
        return value if abs(value) < 2**53 else float(value)
    if value is None:
        return None
    raise Refused("The document holds a YAML set or binary value, which cannot be read.")
