"""Reads texts with the fine-tuned encoder: one pass gives a vector, an assessment and names."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice, pairwise
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from incidents.engine.encoding import models, runtime
from incidents.engine.encoding.reading import Reading, Span

RECENT = 4096
MIN_NAME = 0.3
MAX_SENTENCE = 240  # characters; run-on text is cut between words
SPEAKERS = {"user": "User: ", "assistant": "AI: "}
_SENTENCE_END = re.compile(r"(?<=[.!?…؟।])\s+|(?<=[。！？])|\n\s*")
_PART = re.compile(rf"(?s).{{1,{MAX_SENTENCE}}}(?:\s|$)|.{{{MAX_SENTENCE}}}")
# A word, or one character of a script that has no spaces.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")


class Reader:
    name = models.READER

    def __init__(self, model: runtime.Model) -> None:
        self._model = model
        # Masking, assessing and grouping ask for the same texts in turn. These never reach a disk.
        self._recent: dict[str, Reading] = {}
        self._lock = Lock()

    def read(self, texts: Sequence[str]) -> list[Reading]:
        with self._lock:
            known = {text: self._recent[text] for text in texts if text in self._recent}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known |= zip(new, map(_reading, new, self._model.run(new)), strict=True)
        with self._lock:
            self._recent |= known
            for old in list(islice(self._recent, max(len(self._recent) - RECENT, 0))):
                del self._recent[old]
        return [known[text] for text in texts]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array([reading.vector for reading in self.read(texts or [""])])[: len(texts)]


def script(turns: Sequence[dict[str, str]]) -> tuple[str, list[int]]:
    """Write a conversation as the reader learnt it. Also return where each turn's words begin."""
    text, starts = "", []
    for turn in turns:
        text += ("\n" if text else "") + SPEAKERS.get(turn["role"], "")
        starts.append(len(text))
        text += turn["text"]
    return text, starts


def _reading(text: str, passages: list[runtime.Passage]) -> Reading:
    vectors, themes, gravities, flags, tokens = zip(*(p.outputs for p in passages), strict=True)
    # For each character, the chances that it states the problem, shows a danger, or is in a name.
    marks = np.zeros((len(text) + 1, 3), dtype=np.float32)
    for passage, logits in zip(passages, tokens, strict=True):
        for (start, end), chances in zip(passage.offsets, expit(logits), strict=False):
            marks[start:end] = chances
    theme_chances, gravity_chances = softmax(themes, axis=1), softmax(gravities, axis=1)
    # A passage counts as far as it states a problem, and the gravest one speaks for the whole.
    weights = 1.001 - theme_chances[:, -1]
    vector = weights @ np.array(vectors)
    gravest = (gravity_chances @ np.array([0, 1, 10, 40])).argmax()
    sentences = _sentences(text)
    # Between a sum, which favours long sentences, and a mean, which favours fragments.
    scores = [marks[start:end].sum(axis=0) / (end - start + 20) for start, end in sentences]
    problem, danger, _ = np.argmax(scores, axis=0)
    return Reading(
        text,
        vector / np.linalg.norm(vector),
        weights @ theme_chances / weights.sum(),
        gravity_chances[gravest],
        expit(flags[gravest]),
        sentences[problem],
        sentences[danger],
        _names(text, marks[:, 2]),
    )


def _sentences(text: str) -> list[Span]:
    ends = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
    parts = (part for start, end in pairwise(ends) for part in _PART.finditer(text, start, end))
    spans = [Span(part.start(), part.start() + len(part[0].rstrip())) for part in parts]
    return [span for span in spans if span.end > span.start] or [Span(0, 0)]


def _names(text: str, chances: NDArray[np.float32]) -> list[Span]:
    """Find the words that are names, and join those that stand together."""
    names: list[Span] = []
    for word in _WORD.finditer(text) if chances.max() >= MIN_NAME else ():
        start, end = word.span()
        if chances[start:end].mean() >= MIN_NAME:
            is_joined = names and text[names[-1].end : start] in ("", " ", "-", "'", "’")
            names.append(Span(names.pop().start if is_joined else start, end))
    return names


_loading = Lock()  # two threads must not each load half a gigabyte


@cache
def _loaded() -> Reader:
    return Reader(runtime.load(models.READER))


def load() -> Reader:
    with _loading:
        return _loaded()
