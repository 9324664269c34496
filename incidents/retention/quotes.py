"""Finding an erased report's words in other text. It needs no database."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache

from incidents.engine.background import background

BLANK = "[…]"
RUN = 4  # words in a row that make a quote
LONG_RUN = 8  # that do so anywhere on the site, even if all are everyday words
NEVER = datetime.max.replace(tzinfo=UTC)
LATEST = NEVER - timedelta.resolution
# Scripts that put no spaces between words count by the character.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963])+")

Phrase = tuple[str, ...]


def words(text: str) -> list[str]:
    return [unicodedata.normalize("NFC", word).casefold() for word in _WORD.findall(text)]


def phrases(said: Sequence[str], length: int) -> set[Phrase]:
    return {tuple(said[at : at + length]) for at in range(len(said) - length + 1)}


@cache
def _everyday() -> frozenset[str]:
    known = background()
    texts = [*known.complaints, *known.asides, *known.subjects, *known.common_words.values()]
    return frozenset(words(" ".join(texts)))


class Quotes:
    """Text can quote only what was said before it was written. Otherwise anyone could have a text
    blanked by copying it into a report, and erasing that.

    `public_since` says from when a phrase is on the site anyway, as in another report.
    """

    def __init__(
        self,
        texts: Iterable[tuple[str, datetime]],
        names: Collection[str],
        public_since: Callable[[Phrase], datetime],
    ) -> None:
        plain = _everyday() | set(words(" ".join(names)))
        self._said: dict[Phrase, datetime] = {}  # runs and distinctive words, and when first
        for text, at in texts:
            own = words(text)
            rare = {(word,) for word in own if len(word) > 3 and word not in plain}
            for phrase in phrases(own, RUN) | rare:
                self._said[phrase] = min(at, self._said.get(phrase, NEVER))
        self._public_since = cache(public_since)

    def could_be_in(self, text: str) -> bool:
        said = words(text)
        return any(phrase in self._said for phrase in phrases(said, RUN) | phrases(said, 1))

    def blank(self, text: str, *, lone_words: bool = False, written: datetime = LATEST) -> str:
        """Blank quotes. Distinctive words go too if asked, or if the text does quote."""
        said = words(text)
        hits = self._hits(said, RUN, written)
        is_quote = len(hits) >= LONG_RUN or any((said[at],) in self._said for at in hits)
        if not (is_quote or lone_words):  # "as soon as we could" is no quote
            return text
        hits |= self._hits(said, 1, written)
        kept, end = [], 0
        for at, match in enumerate(_WORD.finditer(text)):
            if at in hits:
                if at - 1 not in hits:
                    kept += [text[end : match.start()], BLANK]
                end = match.end()
        return "".join([*kept, text[end:]])

    def _hits(self, said: list[str], length: int, written: datetime) -> set[int]:
        return {
            at
            for start in range(len(said) - length + 1)
            if self._said.get(phrase := tuple(said[start : start + length]), NEVER) <= written
            and self._public_since(phrase) > written
            for at in range(start, start + length)
        }
