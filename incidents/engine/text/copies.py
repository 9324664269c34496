"""Finds copies of one text."""

import re
import unicodedata
from functools import lru_cache


def copy_key(text: str) -> str:
    """Return a form that ignores case, spacing, punctuation and invisible characters."""
    # A point between digits stays: 1.5 mg is no copy of 15 mg.
    return "".join(_words(re.sub(r"(?<=\d)[.,](?=\d)", "ᐧ", text))) or "".join(text.split())


def _words(text: str) -> list[str]:
    return "".join(map(_in_a_word, unicodedata.normalize("NFKC", text).casefold())).split()


@lru_cache(20_000)
def _in_a_word(character: str) -> str:
    kind = unicodedata.category(character)
    if kind == "Cf" or character in "'’\ufe0f":
        return ""
    # Marks stay, since they are the vowels of Hindi and Thai.
    return character if kind[0] in "LNM" else " "
