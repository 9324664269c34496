"""Turns the lists in words.toml into sets and patterns, for use on folded text."""

import re
import tomllib
from itertools import groupby
from pathlib import Path

from incidents.engine.text.masking.plain import UNSPACED, fold

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def listed(*names: str) -> frozenset[str]:
    entries = (entry for name in names for entry in re.split("[,\n]", _LISTS[name]))
    return frozenset(fold(entry.strip()) for entry in entries if entry.strip())


def any_of(*names: str) -> str:
    """A pattern for any entry of the lists, as whole words where the script has them."""
    entries = listed(*names)
    loose = {entry for entry in entries if re.match(rf"\W|{UNSPACED}", entry)}
    whole = rf"\b{_branches(entries - loose)}"
    anywhere = _branches(frozenset(entry.lstrip("*") for entry in loose))
    return f"(?:{whole}|{anywhere})" if loose else whole


def _branches(entries: frozenset[str]) -> str:
    """Entries share their first letter, which makes a search several times faster."""
    ordered = sorted(entries, key=lambda entry: (entry[0], -len(entry), entry))
    branches = [
        f"{re.escape(first)}(?:{'|'.join(map(_rest, alike))})"
        for first, alike in groupby(ordered, key=lambda entry: entry[0])
    ]
    firsts = re.escape("".join(sorted({entry[0] for entry in entries})))
    return f"(?=[{firsts}])(?:{'|'.join(branches)})" if entries else "(?!)"


def _rest(entry: str) -> str:
    if len(entry) == 1 and entry.isascii() and entry.isalpha():
        return r"(?![a-z\d-])"  # "e" is a word, but not in "E4827"
    has_edge = entry[-1].isalnum() and not re.match(UNSPACED, entry[-1])
    return re.escape(entry[1:]) + (r"(?![^\W\d_])" if has_edge else "")


_MARKS = r"(?:[ .:#=\"'°º-]|\((?!\d{1,5}\)[ -]?\d)){0,4}+"
# What may stand between a cue and its detail, as in "passport no. is".
LINK = rf",?{_MARKS}(?:{any_of('linking')}{_MARKS}){{0,4}}\n{{0,4}}+"
