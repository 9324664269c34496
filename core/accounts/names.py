"""Reducing the spellings of a name to one key, and finding doubtful pairs."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations

from core.errors import Refused

MAX_NAME = 200
_LEGAL_FORMS = frozenset(
    "inc incorporated llc llp lp ltd limited plc corp corporation co company pbc "  # noqa: SIM905
    "gmbh ag sa sas sl srl bv nv ab oy pty".split()
)
_FILLERS = frozenset(
    "the and of us usa united states ai ml lab labs research tech technology "  # noqa: SIM905
    "technologies systems software platforms group holdings international com hq team".split()
)
_MAX_ALIKE = 8  # more names than this around one word make it a common word, not a clue
_SIGNS = "+#*"  # at the end of a word they make another name of it: C, C++ and C#
REASONS = (
    "They differ only in common words",
    "They differ by one letter",
    "One may be the other's initials",
    "One begins with the other",
    "They differ only in a sign",
)


def _folded(name: str) -> str:
    folded = unicodedata.normalize("NFKD", name.casefold().replace("♯", "#"))
    return re.sub("[\u0300-\u036f]", "", folded)


@lru_cache(50_000)  # a search reduces every name in the registry
def name_words(name: str) -> tuple[str, ...]:
    letters = _folded(name.replace(".", ""))
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in _SIGNS else " " for c in letters)
    words = re.findall(f"[^ {_SIGNS}]+[{_SIGNS}]*", "".join(kept))
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return tuple(words)


def name_key(name: str) -> str:
    """Reduce an organisation's name to a key: one for "Open AI", "openai" and "OpenAI, Inc."."""
    return "".join(name_words(name[:1000]))[:200]


@lru_cache(50_000)
def product_key(name: str) -> str:
    """Reduce a product's name to a key.

    "Night Owl" and "night-owl!" share one, but "Tutor 1.5" and "Tutor 15" do not.
    """
    text = _folded(re.sub("[™®©]", "", name))
    text = re.sub(r"(?<=\d)[.,:_-](?=\d)|(?<!\w)\.(?=\w)", "·", text)  # in 1.5 and .NET
    spared = _SIGNS + "·&@%/"
    return "".join(c for c in text if unicodedata.category(c)[0] in "LMNS" or c in spared)


def _clues(name: str) -> Iterator[tuple[int, str, bool]]:
    """List the keys by which another name may be a variant of this one.

    Each reason for doubt, what another name must share, and whether that is this name whole.
    """
    words = name_words(name)
    core = [word for word in words if word not in _FILLERS] or list(words)
    key = "".join(words)
    yield 0, "".join(core), True
    yield 0, key, True
    yield 0, re.sub("(?<=...)(ai|labs?)$", "", key), False
    if len(key) >= 6 and key.isalpha():
        yield 1, key, True
        # Two names that differ by a typo are the same with a letter left out.
        yield from ((1, key[:n] + key[n + 1 :], True) for n in range(1, min(len(key), 40)))
    if name.isupper() and len(key) >= 3:
        yield 2, key, True
    yield 2, "".join(word[0] for word in words if word not in ("the", "of", "and", "for")), False
    yield 3, key, True
    if len(words) > 1:
        yield 3, "".join(words[:-1]), False
    yield 4, re.sub(f"[{_SIGNS}]", "", key), True


def doubtful_pairs(names: Mapping[int, str]) -> dict[tuple[int, int], str]:
    """Ids of names that may be one organisation's, likeliest first, each with its reason."""
    sharing: dict[tuple[int, str], dict[int, bool]] = defaultdict(dict)
    for pk in sorted(names):
        for reason, clue, is_whole in _clues(names[pk]):
            sharing[reason, clue].setdefault(pk, is_whole)
    pairs: dict[tuple[int, int], str] = {}
    for reason, clue in sorted(key for key, group in sharing.items() if len(group) > 1):
        group = sharing[reason, clue]
        if reason == 0 or len(group) <= _MAX_ALIKE:
            for first, second in combinations(list(group)[:_MAX_ALIKE], 2):
                if group[first] or group[second]:
                    pairs.setdefault((first, second), REASONS[reason])
    return pairs


def checked_key(name: str, field: str | None = "name") -> str:
    """The key of a name that an organisation may have. Any other name is refused."""
    key = name_key(name)
    if not key or len(name) > MAX_NAME or re.search("[\0\ud800-\udfff]", name):
        raise Refused(f"An organisation needs a name of up to {MAX_NAME} characters.", field=field)
    return key
