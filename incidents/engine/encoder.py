"""Turns texts into unit vectors with a sentence-transformers model."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from math import ceil
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"

# A model's vector leans on the first lines of its input, so a long text is read in passages.
PASSAGE_TOKENS = 128
BATCH_SIZE = 16


class Encoder:
    """A loaded model. Vectors of encoders with different names must never be compared."""

    def __init__(self, name: str, model: Any) -> None:
        self.name = name
        self._model = model
        # A fast tokenizer keeps its truncation as state, so threads must take turns.
        self._turn = Lock()

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one unit row for each text: the mean of its passages, weighted by length."""
        if len(texts) == 0:
            return self.encode([""])[:0]
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        with self._turn:
            passages = [(row, part) for text, row in row_of.items() for part in self._split(text)]
            encoded = self._model.encode(
                [part for _, part in passages],
                batch_size=BATCH_SIZE,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        vectors = np.zeros((len(row_of), encoded.shape[1]), dtype=np.float32)
        for (row, part), vector in zip(passages, encoded, strict=True):
            vectors[row] += max(len(part), 1) * vector
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors[[row_of[text] for text in texts]]

    def _split(self, text: str) -> list[str]:
        """Cut a text into passages of about equal length."""
        # The tokenizer refuses lone surrogates, which JSON can carry.
        text = text.encode(errors="replace").decode()
        tokens = self._model.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        count = ceil(len(tokens) / PASSAGE_TOKENS)
        starts = [0] + [tokens[len(tokens) * part // count][0] for part in range(1, count)]
        return [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


@cache
def load(name: str) -> Encoder:
    """Load a hub model or a local folder, asking the network only if it is not on disk."""
    with _quiet():
        import torch
        from sentence_transformers import SentenceTransformer

        # Some models ship as bfloat16, which most processors run several times slower.
        options: dict[str, Any] = {"model_kwargs": {"dtype": torch.float32}}
        try:
            model = SentenceTransformer(name, local_files_only=True, **options)
        except (OSError, ValueError):
            model = SentenceTransformer(name, **options)
    return Encoder(name, model)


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
