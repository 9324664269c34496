"""Finding an erased report's words in other text. It needs no database."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from incidents.engine.background import background

BLANK = "[…]"
RUN = 4  # words in a row that make a quote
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
    """`is_public` says whether a phrase stays on the site anyway, as in another report."""

    def __init__(
        self, texts: Iterable[str], names: Collection[str], is_public: Callable[[Phrase], bool]
    ) -> None:
        said = [words(text) for text in texts]
        plain = _everyday() | set(words(" ".join(names)))
        self._runs = {run for own in said for run in phrases(own, RUN)}
        self._rare = {
            (word,) for own in said for word in own if len(word) > 3 and word not in plain
        }
        self._is_public = cache(is_public)

    def could_be_in(self, text: str) -> bool:
        said = words(text)
        return bool(phrases(said, RUN) & self._runs or phrases(said, 1) & self._rare)

    def blank(self, text: str, *, lone_words: bool = False) -> str:
        """Blank quotes. Distinctive words go too if asked, or if the text does quote."""
        said = words(text)
        hits = self._hits(said, RUN, self._runs)
        if hits or lone_words:
            hits |= self._hits(said, 1, self._rare)
        kept, end = [], 0
        for at, match in enumerate(_WORD.finditer(text)):
            if at in hits:
                if at - 1 not in hits:
                    kept += [text[end : match.start()], BLANK]
                end = match.end()
        return "".join([*kept, text[end:]])

    def _hits(self, said: list[str], length: int, private: set[Phrase]) -> set[int]:
        return {
            at
            for start in range(len(said))
            if (phrase := tuple(said[start : start + length])) in private
            and not self._is_public(phrase)
            for at in range(start, start + length)
        }
