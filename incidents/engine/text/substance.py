"""Finds texts that name no problem, and copies of one text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from incidents.engine.text import examples

if TYPE_CHECKING:
    from incidents.engine.encoding.encoder import Encoder

# Setting a real report aside costs far more than keeping an empty one, so the classifier
# judges only short texts, and must be sure.
SHORT = 60  # bytes of UTF-8, which weighs scripts more evenly than characters do
SURE = 0.8
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "йцукенгшщз", "фывапролдж")
_EXAMPLES = examples.read(Path(__file__).with_suffix(".toml"))
_FILLER = frozenset(" ".join(_EXAMPLES["filler"]).split())


def copy_key(text: str) -> str:
    """Return a form that ignores case, spacing, punctuation and invisible characters."""
    # A point between digits stays: 1.5 mg is no copy of 15 mg.
    return "".join(_words(re.sub(r"(?<=\d)[.,](?=\d)", "ᐧ", text))) or "".join(text.split())


def says_nothing(
    texts: Sequence[str], vectors: NDArray[np.float32], encoder: Encoder
) -> list[bool]:
    """Tell for each text whether it is only a verdict, a greeting, symbols or keyboard mash."""
    if not len(texts):
        return []
    chances = _fitted(encoder).predict_proba(vectors)[:, 1]
    return [_is_empty(text, chance) for text, chance in zip(texts, chances, strict=True)]


def _is_empty(text: str, chance: float) -> bool:
    words = [word for word in _words(text) if any(map(str.isalpha, word))]
    if re.search(r"[$€£¥₹] ?\d|\d ?[$€£¥₹]", text):
        return False
    if all(word in _FILLER or _is_mash(word) for word in words):
        return True
    return len(" ".join(words).encode()) <= SHORT and bool(chance >= SURE)


def _words(text: str) -> list[str]:
    return "".join(map(_in_a_word, unicodedata.normalize("NFKC", text).casefold())).split()


@lru_cache(20_000)
def _in_a_word(character: str) -> str:
    kind = unicodedata.category(character)
    if kind == "Cf" or character in "'’\ufe0f":
        return ""
    # Marks stay, since they are the vowels of Hindi and Thai.
    return character if kind[0] in "LNM" else " "


def _is_mash(word: str) -> bool:
    if word.isascii() and (len(set(word)) == 1 or re.search(r"[b-df-hj-np-tv-xz]{7}", word)):
        return True
    if re.fullmatch(r"([a-z]{2,3})\1{2,}.?|[b-df-hj-np-tv-xz]{5,}", word):
        return True
    return any(row[at : at + 5] in word for row in _KEYBOARD for at in range(len(row) - 4))


@cache
def _fitted(encoder: Encoder) -> Any:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer, StandardScaler

    nothing, something = _EXAMPLES["nothing"], _EXAMPLES["something"]
    model = make_pipeline(StandardScaler(with_std=False), Normalizer(), LogisticRegression(C=10))
    labels = [True] * len(nothing) + [False] * len(something)
    return model.fit(encoder.encode_examples(nothing + something), labels)
