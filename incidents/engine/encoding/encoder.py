"""Turns texts into unit vectors, by reading them in passages and in sentences."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from math import ceil
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from incidents.engine.encoding import runtime
from incidents.engine.encoding.cache import Memory, Run
from incidents.engine.text.background import background

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"

# A model's vector leans on the first lines of its input, so a long text is read in passages.
PASSAGE_TOKENS = 128
TEXTS_AT_ONCE = 256
SENTENCE_END = re.compile(r"(?<=[.!?؟।\n])\s+|\n\s*|(?<=[。！？])(?=\w)")


class Encoder:
    """A loaded model. Vectors of encoders with different names must never be compared."""

    def __init__(self, name: str, model: runtime.Compiled | runtime.Plain) -> None:
        self.name = name
        self._model = model
        # A fast tokenizer keeps its truncation as state, so threads must take turns.
        self._lock = Lock()
        self._memory = Memory(name, model.run)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one unit row for each text: half its passages, half its telling sentences."""
        return self._encode(texts, self._memory.recent)

    def encode_examples(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Encode texts that ship with HarmTrace, caching their vectors on disk."""
        return self._encode(texts, self._memory.kept)

    def _encode(self, texts: Sequence[str], run: Run) -> NDArray[np.float32]:
        if len(texts) == 0:
            return self.encode([""])[:0]
        distinct = list(dict.fromkeys(texts))
        with self._lock:
            vectors = np.vstack([self._encode_texts(batch, run) for batch in _batches(distinct)])
        row_of = {text: row for row, text in enumerate(distinct)}
        return vectors[[row_of[text] for text in texts]]

    def _encode_texts(self, texts: list[str], run: Run) -> NDArray[np.float32]:
        # The tokenizer refuses lone surrogates, which JSON can carry.
        texts = [text.encode(errors="replace").decode().strip() for text in texts]
        split = [SENTENCE_END.split(text) for text in texts]
        cut = self._passages([*texts, *chain(*split)])
        passages = [cut[text] for text in texts]
        sentences = [[part for sentence in own for part in cut[sentence]] for own in split]
        parts = list(dict.fromkeys(chain(*passages, *sentences)))
        row_of = {part: row for row, part in enumerate(parts)}
        vectors = run(parts)
        # Squared, so that one sentence that states the problem outweighs several of anger.
        telling = self._states_problem.predict_proba(vectors)[:, 1] ** 2

        def pool(groups: list[list[str]]) -> NDArray[np.float32]:
            rows = ([row_of[part] for part in group] for group in groups)
            return normalize(np.array([telling[at] @ vectors[at] for at in rows]))

        return normalize(pool(passages) + pool(sentences)).astype(np.float32)

    @cached_property
    def _states_problem(self) -> LogisticRegression:
        """Tells a sentence that states a problem from thanks, anger and life story."""
        complaints, asides = background().complaints, background().asides
        return LogisticRegression(C=30, class_weight="balanced").fit(
            self._memory.kept(complaints + asides), [1] * len(complaints) + [0] * len(asides)
        )

    def _passages(self, texts: list[str]) -> dict[str, list[str]]:
        """Cut each text into passages of about equal length."""
        cut = {text: [text] for text in texts}
        long = [text for text in cut if len(text) > PASSAGE_TOKENS // 2]
        for text, tokens in zip(long, self._model.token_starts(long) if long else [], strict=True):
            count = ceil(len(tokens) / PASSAGE_TOKENS)
            starts = [0] + [tokens[len(tokens) * part // count] for part in range(1, count)]
            cut[text] = [text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
        return cut


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """Bound the sentence vectors held at once, however many texts are asked for."""
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        yield texts[start : start + TEXTS_AT_ONCE]


@cache
def load(name: str) -> Encoder:
    return Encoder(name, runtime.load(name))
