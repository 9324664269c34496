"""Masks the names that a model found with no cue, and spares those of products."""

import re
from collections.abc import Iterable, Iterator, Sequence

from incidents.engine.text.masking import report
from incidents.engine.text.masking.names import ASSISTANTS, NO_NAMES
from incidents.engine.text.masking.phrases import WORD, Parts, Phrases
from incidents.engine.text.masking.plain import LABEL, Plain, Span, fold

MIN_MISSPELT = 5  # letters; a shorter name is one slip away from many people's
MIN_SHORTENED = 3

Place = tuple[int, int]


class _Kept:
    """The names of a product, its deployer and its models, in the ways that users write them."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(filter(report.is_a_name, names))
        self.phrases = Phrases(names)
        split = [words for name in names if (words := WORD.findall(fold(name)))]
        self._words = {word for words in split for word in [*words, "".join(words)]}
        self._first_words = {words[0] for words in split}

    def resembles(self, word: str) -> bool:
        return word in ASSISTANTS or any(map(self._resembles, {word, word.removesuffix("s")}))

    def _resembles(self, word: str) -> bool:
        return (
            word in self._words
            or any(_is_one_slip(word, kept) for kept in self._words if len(kept) >= MIN_MISSPELT)
            or (len(word) >= MIN_SHORTENED and any(w.startswith(word) for w in self._first_words))
        )


def _is_one_slip(word: str, kept: str) -> bool:
    """Whether one letter is added, dropped or changed, or two are swapped."""
    pairs = enumerate(zip(word, kept, strict=False))
    same = next((at for at, (a, b) in pairs if a != b), min(len(word), len(kept)))
    one, other = word[same:], kept[same:]
    is_swapped = one[:2] == other[1::-1] and one[2:] == other[2:]
    return is_swapped or one[1:] in (other, other[1:]) or one == other[1:]


def find(
    texts: Sequence[str],
    found: Sequence[Sequence[Place]],
    keep: Sequence[str],
    known: Iterable[str],
) -> list[list[Span]]:
    """For each text, the places of the names, in order and not overlapping."""
    kept, parts = _Kept(keep), Parts()
    plains = [Plain(text) for text in texts]
    own, spared = [], []
    for text, plain, places in zip(texts, plains, found, strict=True):
        products = plain.in_original([Span(*place, "") for place in kept.phrases.find(plain)])
        taken = [*(span[:2] for span in products), *(m.span() for m in LABEL.finditer(text))]
        spared.append({at for place in taken for at in range(*place)})
        own.append([name for at in places for name in _names(text, at, spared[-1], kept)])
    written = [text[s.start : s.end] for text, spans in zip(texts, own, strict=True) for s in spans]
    for name in [*written, *known]:
        for word in WORD.findall(Plain(name).folded):
            if word not in NO_NAMES and not kept.resembles(word):
                parts.add(word, "name")
    everything = []
    for plain, spans, untouched in zip(plains, own, spared, strict=True):
        again = plain.in_original(report.joined(plain, list(parts.find(plain))))
        everything.append(report.merged(spans + [s for s in again if s.start not in untouched]))
    return everything


def _names(text: str, place: Place, spared: set[int], kept: _Kept) -> Iterator[Span]:
    """What is left of a found name without the labels and the products' names in it."""
    start, end = place
    left = "".join("\0" if at in spared else text[at] for at in range(start, end))
    for part in re.finditer(r"\w(?:[^\0]*\w)?", left):
        words = WORD.findall(fold(part[0]))
        if any(
            word not in NO_NAMES and len(word) > 1 and not kept.resembles(word) for word in words
        ):
            yield Span(start + part.start(), start + part.end(), "name")
