"""Turns texts into unit vectors, with our reader or with another model."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from incidents.engine.encoding import models, reader, runtime


class Encoder(Hashable, Protocol):
    """A loaded model. Vectors of encoders with different names must never be compared."""

    name: str

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one unit row for each text."""


class OtherEncoder:
    """A model that the operator chose. A text's vector is the mean of its passages'."""

    def __init__(self, name: str, model: runtime.Model) -> None:
        self.name, self._model = name, model

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        found = self._model.run(texts or [""])
        sums = np.array([sum(passage.outputs[0] for passage in own) for own in found])
        return (sums / np.linalg.norm(sums, axis=1, keepdims=True))[: len(texts)]


@cache
def load(name: str) -> Encoder:
    return reader.load() if name == models.READER else OtherEncoder(name, runtime.load(name))
