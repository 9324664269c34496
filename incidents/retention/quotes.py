"""Finding long runs of an erased report's words, and its personal details, in other text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from incidents.engine.text.masking.names import is_common

BLANK = "[…]"
LONG_RUN = 8  # words in a row, as `_weight` counts them
TAIL = 9  # the digits that a phone number ends in, however it is dialled
NEVER = datetime.max.replace(tzinfo=UTC)
LATEST = NEVER - timedelta.resolution
# Scripts that put no spaces between words are read by the character.
_THAI, _CJK = "\u0e00-\u0e7f", "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_THAI}{_CJK}]|(?:[^\W_{_THAI}{_CJK}]|[\u0300-\u036f\u0900-\u0963])+")

Phrase = tuple[str, ...] | str  # a run's words; or a detail's, joined, so that spacing is ignored
Span = tuple[int, int]


class Copy(NamedTuple):
    phrase: Phrase
    span: Span


def words(text: str) -> list[str]:
    return [unicodedata.normalize("NFKC", word).casefold() for word in _WORD.findall(text)]


def places(text: str) -> list[Span]:
    """List the start and end of each word in a text."""
    return [match.span() for match in _WORD.finditer(text)]


def _weight(word: str) -> float:
    """Weigh how much a word counts towards a run that is long enough to be a quotation.

    Two people are less likely to choose the same long words than the same short ones.
    """
    if "\u0e00" <= word[0] <= "\u0e7f":
        return 0.25
    if "\u3040" <= word[0] <= "\u9fff":
        return 0.6
    return 1.5 if len(word) >= 8 else 1


def _long_runs(said: Sequence[str]) -> Iterator[Span]:
    """From each word, find the shortest run of words whose weight reaches `LONG_RUN`."""
    weights, end, weight = [_weight(word) for word in said], 0, 0.0
    for start in range(len(said)):
        while round(weight, 2) < LONG_RUN:
            if end == len(said):
                return
            weight, end = weight + weights[end], end + 1
        yield start, end
        weight -= weights[start]


def _with_parts(detail: str) -> list[str]:
    """A name's parts are details too: "Okafor", of "Adaeze Okafor"."""
    parts = detail.split()
    is_name = all(part.istitle() and not re.search(r"\d", part) for part in parts)
    return [detail, *parts] if is_name else [detail]


def _is_everyday(text: str, span: Span) -> bool:
    """Whether a word is no name here: "mark as fixed", or "Will check it" to begin a sentence."""
    word, before = text[slice(*span)], text[max(0, span[0] - 9) : span[0]].rstrip(' \t-*•"“(')
    begins = (not before or before[-1] in ".!?\n") and not re.search(r"\b(Dr|Mr?s?)\.$", before)
    goes_on = re.match(r" [a-z]", text[span[1] : span[1] + 2])
    return word.islower() or bool(begins and goes_on and is_common(word.casefold()))


class Quotes:
    """What erased reports said, and since when.

    Text can quote only what was said before it was written. Otherwise anyone could have a text
    blanked by copying it into a report, and erasing that.
    """

    def __init__(
        self, texts: Iterable[tuple[str, datetime]], details: Mapping[str, datetime]
    ) -> None:
        self._said: dict[Phrase, datetime] = {}
        self._kept: dict[Phrase, datetime] = {}
        self._lone: set[str] = set()  # details of one word, which many people share
        self._proper: set[str] = set()  # of those, the names: "Mark", but not "mark as fixed"
        for text, at in texts:
            own = words(text)
            for start, end in _long_runs(own):
                self._add(tuple(own[start:end]), at)
        for whole, at in details.items():
            for detail in _with_parts(whole):
                self._add_detail(detail, at)
        joined = (phrase for phrase in self._said if isinstance(phrase, str))
        self._heads = {detail[:length] for detail in joined for length in range(len(detail) + 1)}

    def _add(self, phrase: Phrase, at: datetime) -> None:
        self._said[phrase] = min(at, self._said.get(phrase, NEVER))

    def _add_detail(self, detail: str, at: datetime) -> None:
        own = words(detail)
        joined = "".join(own)
        if len(joined) < (4 if joined.isdigit() else 2):
            return
        self._add(joined, at)
        if joined.isdigit() and len(joined) > TAIL:
            self._add(joined[-TAIL:], at)
        if len(own) == 1 and joined.isalpha():
            self._lone.add(joined)
            if not detail.islower():
                self._proper.add(joined)

    def copies(self, text: str, *, lone_words: bool = True) -> Iterator[Copy]:
        """Find where a text repeats the erased reports, even if it was written before them."""
        said, at = words(text), places(text)
        for start, end in _long_runs(said):
            if (run := tuple(said[start:end])) in self._said:
                yield Copy(run, (at[start][0], at[end - 1][1]))
        for start in range(len(said)):
            digits = ""
            for end in range(start, len(said)):
                if len(digits) >= TAIL or not said[end].isdigit():
                    break
                digits += said[end]
                is_shortest = len(digits) - len(said[start]) < TAIL <= len(digits)
                if is_shortest and digits[-TAIL:] in self._said:
                    yield Copy(digits[-TAIL:], (at[start][0], at[end][1]))
            joined = ""
            for end in range(start, len(said)):
                if (joined := joined + said[end]) not in self._heads:
                    break
                span = at[start][0], at[end][1]
                is_plain = joined in self._proper and _is_everyday(text, span)
                is_ignored = is_plain or (joined in self._lone and not lone_words)
                if joined in self._said and not is_ignored:
                    yield Copy(joined, span)

    def keep(self, text: str, at: datetime) -> None:
        """Note a text that is not erased. What it has too may have been copied from there."""
        for phrase, _ in self.copies(text):
            self._kept[phrase] = min(at, self._kept.get(phrase, NEVER))

    def passages(
        self, text: str, *, lone_words: bool = True, written: datetime = LATEST
    ) -> list[Span]:
        """The stretches of a text that can have come only from the erased reports."""
        return merged(
            span
            for phrase, span in self.copies(text, lone_words=lone_words)
            if self._said[phrase] <= written < self._kept.get(phrase, NEVER)
        )


def merged(spans: Iterable[Span]) -> list[Span]:
    """Sort spans, and join those that overlap or are one character apart."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1] + 1:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


def blanked(text: str, spans: Sequence[Span]) -> str:
    for start, end in reversed(spans):
        text = text[:start] + BLANK + text[end:]
    return text
