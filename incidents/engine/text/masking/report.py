"""Runs every finder of personal details over the texts of one report."""

import re
from collections.abc import Sequence

from incidents.engine.text.masking import addresses, births, figures, names, online
from incidents.engine.text.masking.phrases import Parts, Phrases
from incidents.engine.text.masking.plain import Plain, Span

_FINDERS = (online, births, addresses, figures)


def find(texts: Sequence[str], hide: Sequence[str], keep: Sequence[str]) -> list[list[Span]]:
    """For each text, the places of its personal details, in order and not overlapping."""
    plains = [Plain(text) for text in texts]
    hidden, kept, parts = Phrases(hide), Phrases(filter(is_a_name, keep)), Parts()
    for phrase in hide:
        parts.add(Plain(phrase).folded, "hidden")
    cued = [list(names.find(plain)) for plain in plains]
    products = {
        plain.folded[name.start : name.end]
        for plain, found in zip(plains, cued, strict=True)
        for name in found
        if name.is_product
    }
    own, spared = [], []
    for plain, found in zip(plains, cued, strict=True):
        spared.append(_Spared(plain, kept))
        spans = [span for finder in _FINDERS for span in finder.find(plain)]
        for start, end, _, is_kin in found:
            is_product = plain.folded[start:end] in products or spared[-1].holds(start, end)
            if is_kin or not is_product:
                spans.append(Span(start, end, "name"))
        for start, end, label in spans:
            if label in ("name", "number", "phone"):
                parts.add(plain.folded[start:end], label)
        own.append([Span(*place, "hidden") for place in hidden.find(plain)] + spans)
    everything = []
    for plain, spans, names_kept in zip(plains, own, spared, strict=True):
        again = [s for s in parts.find(plain) if not names_kept.surrounds(s.start, s.end)]
        everything.append(merged(plain.in_original(spans + joined(plain, again))))
    return everything


def is_a_name(kept: str) -> bool:
    """A reporter may describe a product, as in "the bot at Dr Rao's clinic", and not name it."""
    words = kept.split()
    return not re.search(r"\w['’]s\b", kept) and (
        len(words) < 3 or not any(word.islower() for word in words)
    )


class _Spared:
    """Where a text holds the names that are to be kept."""

    def __init__(self, plain: Plain, kept: Phrases) -> None:
        self._around = {at: place for place in kept.find(plain) for at in range(*place)}

    def holds(self, start: int, end: int) -> bool:
        return start in self._around and end <= self._around[start][1]

    def surrounds(self, start: int, end: int) -> bool:
        return self.holds(start, end) and self._around[start] != (start, end)


def joined(plain: Plain, parts: list[Span]) -> list[Span]:
    """Make one span of the neighbouring words of one name."""
    names: list[Span] = []
    for part in sorted(parts):
        last = names[-1] if names else None
        if last and last.label == part.label and plain.text[last.end : part.start] in (" ", "-"):
            names[-1] = last._replace(end=part.end)
        else:
            names.append(part)
    return names


def merged(spans: list[Span]) -> list[Span]:
    """Spans that overlap become one, with the label of the first and longest."""
    apart: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if apart and span.start < apart[-1].end:
            apart[-1] = apart[-1]._replace(end=max(span.end, apart[-1].end))
        else:
            apart.append(span)
    return apart
