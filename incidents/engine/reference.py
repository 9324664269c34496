"""What grouping needs to know about an encoder, so that it can run without the model."""

from dataclasses import dataclass, fields
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incidents.engine.encoder import Encoder

BACKGROUND = (
    "The app charged me twice.",
    "It gave me wrong advice.",
    "It shared my data.",
    "It insulted me.",
    "My application was rejected unfairly.",
    "It keeps crashing.",
)


@dataclass(frozen=True, eq=False)
class Reference:
    """The encoder's view of complaints in general."""

    mean: NDArray[np.float32]

    def to_bytes(self) -> bytes:
        buffer = BytesIO()
        arrays: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        np.savez(buffer, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Reference":
        with np.load(BytesIO(data), allow_pickle=False) as arrays:
            return cls(**{field.name: arrays[field.name] for field in fields(cls)})


@cache
def reference_of(encoder: Encoder) -> Reference:
    return Reference(encoder.encode(BACKGROUND).mean(axis=0))
