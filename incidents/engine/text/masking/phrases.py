"""Finds what is already known: the reporter's phrases, names found elsewhere, and their parts."""

import re
from collections.abc import Iterable, Iterator

from incidents.engine.text.masking.names import COMMON_WORDS, FUNCTION_WORDS, is_chinese_name
from incidents.engine.text.masking.plain import GAP, LETTER, UNSPACED, Plain, Span

MAX_UNSPACED = 200  # parts in scripts without spaces, each of which costs a search

WORD = re.compile(rf"{LETTER}+|\d+|{UNSPACED}+")
_JOINT = rf"(?:[^\w{GAP}]|_){{0,6}}+"


class Phrases:
    """Whole phrases, whatever their case, accents, spacing and punctuation."""

    def __init__(self, phrases: Iterable[str]) -> None:
        words = (WORD.findall(Plain(phrase).folded) for phrase in phrases)
        self._patterns = [re.compile(_whole(each)) for each in words if each]

    def find(self, plain: Plain) -> Iterator[tuple[int, int]]:
        for pattern in self._patterns:
            yield from (match.span() for match in pattern.finditer(plain.folded))


def _whole(words: list[str]) -> str:
    """Whole words only, so that "Ann" spares "cannot"."""
    before, after = (
        r"\d" if word.isdigit() else LETTER if re.match(LETTER, word) else "(?!)"
        for word in (words[0], words[-1])
    )
    units = [
        unit for word in words for unit in (word if re.match("[\u3040-\u9fff]", word) else [word])
    ]
    body = _JOINT.join(re.sub("ß|ss", "(?:ß|ss)", unit) for unit in units)
    return f"(?<!{before}){body}(?!{after})"


class Parts:
    """The words of names and hidden phrases, each of which gives the whole away."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._unspaced: dict[str, str] = {}

    def add(self, folded: str, label: str) -> None:
        joined = re.sub(r"\b([odl])'", r"\1", folded)  # "OBrennick"
        for word in WORD.findall(f"{folded} {joined}".casefold()):
            if len(word) < 2 or word in FUNCTION_WORDS:
                continue
            if word.isdigit():
                if len(word) >= 5:
                    self._labels.setdefault(word, label)
            elif not re.match(UNSPACED, word):
                if label in ("name", "hidden"):
                    self._labels.setdefault(word, label)
            elif len(self._unspaced) < MAX_UNSPACED and word not in COMMON_WORDS:
                self._unspaced.setdefault(word, label)
                if len(word) > 2 and (label == "name" or is_chinese_name(word)) and word > "\u3040":
                    self._unspaced.setdefault(word[-2:], label)  # the given name
                elif re.fullmatch("[가-힣]{3}", word):
                    self._unspaced.setdefault(word[-2:], label)
                if re.fullmatch("[一-鿿]{4}", word):  # as most Japanese names are
                    for half in {word[:2], word[2:]} - COMMON_WORDS:
                        self._unspaced.setdefault(half, label)

    def find(self, plain: Plain) -> Iterator[Span]:
        if self._labels:
            for match in WORD.finditer(plain.folded):
                word = match[0].casefold()  # "Voß" is "Voss"
                is_capitalised = plain.text[match.start()].isupper()
                if is_capitalised and len(word) > 4 and word not in self._labels:
                    word = word.removesuffix("s")  # "Tamsins Konto"
                # "Will" and "Bank" go, "will" and "bank" stay.
                is_everyday = not COMMON_WORDS.isdisjoint((word, match[0])) or len(word) < 3
                if word in self._labels and (is_capitalised or not is_everyday):
                    yield Span(*match.span(), self._labels[word])
        for part, label in self._unspaced.items():
            if part in plain.folded:
                yield from (Span(*m.span(), label) for m in re.finditer(part, plain.folded))
