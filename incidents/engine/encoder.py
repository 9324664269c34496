"""Turns texts into unit vectors with a sentence-transformers model."""

import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import chain
from math import ceil
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from incidents.engine.background import background
from incidents.engine.memory import Memory, Run

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"

# A model's vector leans on the first lines of its input, so a long text is read in passages.
PASSAGE_TOKENS = 128
BATCH_SIZE = 32
TEXTS_AT_ONCE = 256
SENTENCE_END = re.compile(r"(?<=[.!?؟।\n])\s+|\n\s*|(?<=[。！？])(?=\w)")


class Encoder:
    """A loaded model. Vectors of encoders with different names must never be compared."""

    def __init__(self, name: str, model: Any) -> None:
        self.name = name
        self._model = model
        # A fast tokenizer keeps its truncation as state, so threads must take turns.
        self._turn = Lock()
        self._memory = Memory(name, self._run)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one unit row for each text: half its passages, half its telling sentences."""
        return self._encode(texts, self._memory.recent)

    def encode_examples(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The same, for texts that ship with HarmTrace. Their vectors are kept on disk."""
        return self._encode(texts, self._memory.kept)

    def _encode(self, texts: Sequence[str], run: Run) -> NDArray[np.float32]:
        if len(texts) == 0:
            return self.encode([""])[:0]
        distinct = list(dict.fromkeys(texts))
        with self._turn:
            vectors = np.vstack([self._encode_texts(batch, run) for batch in _batches(distinct)])
        row_of = {text: row for row, text in enumerate(distinct)}
        return vectors[[row_of[text] for text in texts]]

    def _encode_texts(self, texts: list[str], run: Run) -> NDArray[np.float32]:
        # The tokenizer refuses lone surrogates, which JSON can carry.
        texts = [text.encode(errors="replace").decode().strip() for text in texts]
        passages = [self._passages(text) for text in texts]
        sentences = [
            [part for sentence in SENTENCE_END.split(text) for part in self._passages(sentence)]
            for text in texts
        ]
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

    def _run(self, parts: list[str]) -> NDArray[np.float32]:
        return self._model.encode(
            parts, batch_size=BATCH_SIZE, normalize_embeddings=True, show_progress_bar=False
        )

    def _passages(self, text: str) -> list[str]:
        """Cut a text into passages of about equal length."""
        tokens = self._model.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        count = ceil(len(tokens) / PASSAGE_TOKENS)
        starts = [0] + [tokens[len(tokens) * part // count][0] for part in range(1, count)]
        return [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """Bound the sentence vectors held at once, however many texts are asked for."""
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        yield texts[start : start + TEXTS_AT_ONCE]


@cache
def load(name: str) -> Encoder:
    """Load a hub model or a local folder, asking the network only if it is not on disk."""
    with _quiet():
        from sentence_transformers import SentenceTransformer

        try:
            model = SentenceTransformer(name, local_files_only=True)
        except (OSError, ValueError):
            model = SentenceTransformer(name)
    _compute_in_float32(model)
    return Encoder(name, model)


def _compute_in_float32(model: Any) -> None:
    """Widen a model that ships as bfloat16, which most processors run several times slower.

    Lookup tables stay as stored and only the rows looked up are widened. The result is the same,
    and the default model needs about 300 MB less.
    """
    import torch

    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.register_forward_hook(lambda _module, _ids, rows: rows.float())
            continue
        for tensor in chain(module.parameters(recurse=False), module.buffers(recurse=False)):
            if tensor.is_floating_point():
                tensor.data = tensor.data.float()


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep the libraries' progress bars and advice off the operator's terminal."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from transformers.utils import logging as transformers_logging

        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        for library in ("sentence_transformers", "huggingface_hub"):
            logging.getLogger(library).setLevel(logging.ERROR)
        yield
