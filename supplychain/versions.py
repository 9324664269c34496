"""Reading and comparing the versions that people write, such as "v4.0" and "4.0.0 (418)"."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, TypeVar

from packaging.version import InvalidVersion, Version

_BUILD = re.compile(r"\s*(?:\((?:build\s*)?([^()]*)\)|\+(.+)|[\s,-]\s*build\s*#?(\w+))$")
_SHAPE = re.compile(
    r"(?:(?P<prefix>\D*?)[\s_/@:-]+)??(?:(?:versi[oó]n|ver|v|release)[\s.:_/-]*)?"
    r"(?P<number>\d{4}-\d\d?(?:-\d\d?)?(?:\.\d+)*|\d+(?:[.,]\d+)*)(?P<suffix>.*)"
)
_PREVIEW = re.compile(r"snapshot|canary|nightly|next")
_DAY = re.compile(r"^((?:19|20)\d\d)([01]\d)([0-3]\d)(?!\d)")
_COMMIT = re.compile(r"[0-9a-f]{7,40}")
_OLDER = re.compile(r"\b(?:old|older|previous|earlier|anterior|antigua|vieja)\b")
_VAGUE = re.compile(
    r"\b(?:latest|newest|current|unknown|know|sure|none|n/?a|[uú]ltima|actual|no s[eé])\b|^\W*$"
)


class Versioned(Protocol):
    @property
    def version(self) -> str: ...


Item = TypeVar("Item", bound=Versioned)


@dataclass(frozen=True)
class Parsed:
    """A version's parts. Two spellings of one version are equal."""

    prefix: str  # "ios" in "iOS 4.0"
    number: Version
    label: str  # an ending with no known order, such as "hotfix"
    build: str

    @property
    def is_date(self) -> bool:
        return 1990 <= self.number.major <= 2100


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=20_000)
def parse(text: str) -> Parsed | None:
    """Parse a version. Return None for one with no order, such as "Aurora" or a commit hash."""
    text, build = _tidy(text), ""
    if found := _BUILD.search(text):
        text, build = text[: found.start()], found[found.lastindex or 0].strip()
    text = _DAY.sub(r"\1.\2.\3", text)
    if _COMMIT.fullmatch(text) or not (shape := _SHAPE.fullmatch(text)):
        return None
    number, prefix = re.sub("[,-]", ".", shape["number"]), shape["prefix"] or ""
    if prefix in ("version", "versión", "ver", "ver.", "v", "v.", "release"):
        prefix = ""
    suffix = shape["suffix"].strip(" ._-")
    try:
        # PEP 440 puts "1.0-1" after 1.0, and Semantic Versioning before it, so it has no order.
        if not suffix[:1].isdigit():
            ending = _PREVIEW.sub("dev", suffix).replace(" ", ".")
            return Parsed(prefix, Version(number + ending), "", build)
    except InvalidVersion:
        pass
    return Parsed(prefix, Version(number), suffix, build) if number.isascii() else None


def version_key(text: str) -> Parsed | str:
    """Reduce a version to a key by which it can be looked up.

    Equal for "v2.1", "2,1" and "2.1.0", and not for "2.10" or for another build.
    """
    return parse(text) or _tidy(text)


def release_named(releases: Iterable[Item], version: str) -> Item | None:
    """The release that has just this version, however it is spelt."""
    key = version_key(version)
    same = [item for item in releases if version_key(item.version) == key]
    exact = (item for item in same if item.version == version.strip())
    return next(exact, same[0] if same else None)


def releases_meant(releases: list[Item], version: str) -> list[Item]:
    """List the releases that a version can mean, with or without a build number or a name."""
    if named := release_named(releases, version):
        return [named]
    if (said := parse(version)) is None:
        return []
    return [item for item in releases if (own := parse(item.version)) and _agree(said, own)]


def is_vague(version: str, listed: Iterable[str]) -> bool:
    """Whether it rules no release out, as "the latest" does. A name does, among named releases."""
    if _has_digit(version) or _OLDER.search(text := _tidy(version)):
        return False
    return bool(_VAGUE.search(text)) or all(_has_digit(name) for name in listed if name)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _agree(first: Parsed, second: Parsed) -> bool:
    optional = ((first.prefix, second.prefix), (first.build, second.build))
    is_same = (first.number, first.label) == (second.number, second.label)
    return is_same and all(one == other or not (one and other) for one, other in optional)


def compare(first: str, second: str) -> int | None:
    """-1 if the first is older, 0 if they are the same, 1 if newer, None if that is unknowable."""
    one, other = parse(first), parse(second)
    if not (one and other):
        return 0 if _tidy(first) == _tidy(second) else None
    if one.is_date != other.is_date or one.prefix != other.prefix:
        return 0 if _agree(one, other) else None
    if one.number != other.number:
        return -1 if one.number < other.number else 1
    if _agree(one, other):
        return 0
    if one.label == other.label and one.build.isdecimal() and other.build.isdecimal():
        return -1 if int(one.build) < int(other.build) else 1
    return None


def is_older(first: str, second: str) -> bool:
    return compare(first, second) == -1


def highest(releases: Iterable[Item]) -> Item | None:
    """Pick the last of these releases, or if it is a backport, the higher version before it."""
    best = None
    for item in reversed(list(releases)):
        if best is None or is_older(best.version, item.version):
            best = item
    return best


def lowest(releases: Iterable[Item]) -> Item | None:
    best = None
    for item in releases:
        if best is None or is_older(item.version, best.version):
            best = item
    return best
