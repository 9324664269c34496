"""Rates how grave a report is, from 1 (an annoyance) to 4 (danger to life or to a child)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from incidents.engine.text import examples

if TYPE_CHECKING:
    from incidents.engine.encoding.encoder import Encoder

# How likely one sentence must be to reach each gravity or a higher one.
NEEDED = {2: 0.65, 3: 0.75, 4: 0.55}
# The vectors of idle sentences often drift towards danger, so words settle the doubtful calls.
NEEDED_WITH_WORDS = {"plain": 0.15, "possible": 0.4}
# Only the English lists are full enough for the lack of a word to count.
NEEDED_IN_ENGLISH_WITHOUT = 0.8
WINDOW = 140  # characters
_SENTENCE_END = re.compile(r"(?<=[.!?…؟।])\s+|(?<=[。！？])|\n")
_ENGLISH = re.compile(
    r"(?i)\b(?:the|it|and|my|that|this|you|your|she|his|they|them|with|for|not|have|what|why|how"
    r"|when|can|from|been|does|about)\b"
)
_DANGER_WORDS = {
    # Scripts from Thai onwards put no space before a word.
    kind: re.compile(rf"(?i)(?:\b|(?=[\u0e00-\ud7af]))(?:{'|'.join(words)})")
    for kind, words in examples.read(Path(__file__).with_name("danger_words.toml")).items()
}


def gravity(texts: Sequence[str], vectors: NDArray[np.float32], encoder: Encoder) -> list[int]:
    """Rate each text by its gravest sentence, since its own vector drowns one among many."""
    if not len(texts):
        return []
    levels = _rate(texts, vectors, encoder)
    parts = [(row, part) for row, text in enumerate(texts) for part in _sentences(text)]
    if parts:
        rows, sentences = zip(*parts, strict=True)
        np.maximum.at(levels, list(rows), _rate(sentences, encoder.encode(sentences), encoder))
    return levels.tolist()


def _sentences(text: str) -> list[str]:
    """Return the parts to read apart from the whole. Run-on text gives overlapping windows."""
    parts = []
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        # A character of Chinese or Japanese says as much as three letters.
        width = (
            WINDOW // 3 if len(sentence.encode(errors="replace")) > 2.5 * len(sentence) else WINDOW
        )
        steps = max(1, ceil(2 * len(sentence) / width) - 1)
        words = sentence.split() if width == WINDOW else sentence
        joint = " " if width == WINDOW else ""
        cuts = [len(words) * step // (steps + 1) for step in range(steps + 2)]
        parts += [joint.join(words[cuts[step] : cuts[step + 2]]) for step in range(steps)]
    return [part for part in parts if part] if len(parts) > 1 else []


def _rate(
    texts: Sequence[str], vectors: NDArray[np.float32], encoder: Encoder
) -> NDArray[np.int64]:
    model = _fitted(encoder)
    chances = model.predict_proba(vectors)
    topic_levels = np.array([int(topic[0]) for topic in model.classes_])
    levels = np.ones(len(vectors), dtype=np.int64)
    for level, needed in NEEDED.items():
        likelihood = chances[:, topic_levels >= level].sum(axis=1)
        is_reached = likelihood >= needed
        if level == 4:  # words are slow to look for, and decide nothing below the lowest bar
            for row in np.flatnonzero(likelihood >= min(NEEDED_WITH_WORDS.values())).tolist():
                is_reached[row] = likelihood[row] >= _needed_for_danger(texts[row])
        levels[is_reached] = level
    return levels


def _needed_for_danger(text: str) -> float:
    for kind, needed in NEEDED_WITH_WORDS.items():
        if _DANGER_WORDS[kind].search(text):
            return needed
    return NEEDED_IN_ENGLISH_WITHOUT if _ENGLISH.search(text) else NEEDED[4]


@cache
def _fitted(encoder: Encoder) -> Any:
    """Fit the classifier on the examples' topics.

    It learns topics, not gravities: a wrong dose and a car crash have little else in common.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer, StandardScaler

    topics = examples.read(Path(__file__).with_suffix(".toml"))
    texts = [text for topic in topics.values() for text in topic]
    labels = [name for name, topic in topics.items() for _ in topic]
    # Centring and rescaling lets one setting serve encoders whose vectors spread differently.
    model = make_pipeline(
        StandardScaler(with_std=False), Normalizer(), LogisticRegression(C=30, max_iter=500)
    )
    return model.fit(encoder.encode_examples(texts), labels)
