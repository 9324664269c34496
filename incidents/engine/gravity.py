"""Rates how grave a report is, from 1 (an annoyance) to 4 (danger to life or to a child)."""

import re
from collections.abc import Sequence
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incidents.engine import examples
from incidents.engine.encoder import Encoder

# How likely one sentence must be to reach each gravity or a higher one.
NEEDED = {2: 0.6, 3: 0.6, 4: 0.5}
WINDOW = 140  # characters
_SENTENCE_END = re.compile(r"(?<=[.!?…؟।])\s+|(?<=[。！？])|\n")


def gravity(texts: Sequence[str], vectors: NDArray[np.float32], encoder: Encoder) -> list[int]:
    """Rate each text by its gravest sentence, since its own vector drowns one among many."""
    if not len(texts):
        return []
    levels = _rate(vectors, encoder)
    parts = [(row, part) for row, text in enumerate(texts) for part in _sentences(text)]
    if parts:
        rows, sentences = zip(*parts, strict=True)
        np.maximum.at(levels, list(rows), _rate(encoder.encode(sentences), encoder))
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


def _rate(vectors: NDArray[np.float32], encoder: Encoder) -> NDArray[np.int64]:
    model = _fitted(encoder)
    chances = model.predict_proba(vectors)
    topic_levels = np.array([int(topic[0]) for topic in model.classes_])
    levels = np.ones(len(vectors), dtype=np.int64)
    for level, needed in NEEDED.items():
        levels[chances[:, topic_levels >= level].sum(axis=1) >= needed] = level
    return levels


@cache
def _fitted(encoder: Encoder) -> Any:
    """Learn topics, not gravities: a wrong dose and a car crash have little else in common."""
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
    return model.fit(encoder.encode(texts), labels)
