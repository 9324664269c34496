"""Guesses a text's language, just well enough to know when comparing spellings is pointless."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

from incidents.engine.background import background

WORDS_READ = 60
CLUES_NEEDED = 2


def language_of(words: Sequence[str]) -> str:
    """Return a language code, the name of a script other than Latin, or "" if unsure."""
    words = words[:WORDS_READ]
    scripts = Counter(_script(word[0]) for word in words if word[0].isalpha())
    if scripts and (script := max(scripts, key=scripts.__getitem__)) != "LATIN":
        return script
    distinct = set(words)
    clues = {code: len(distinct & common) for code, common in _common_words().items()}
    code = max(clues, key=clues.__getitem__)
    return code if clues[code] >= CLUES_NEEDED else ""


@cache
def _script(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0]
    # Japanese mixes three scripts in one sentence.
    return "CJK" if script in {"HIRAGANA", "KATAKANA"} else script


@cache
def _common_words() -> dict[str, frozenset[str]]:
    return {code: frozenset(words.split()) for code, words in background().common_words.items()}
