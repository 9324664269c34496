"""What grouping needs to know about an encoder, so that it can run without the model."""

from dataclasses import dataclass, fields
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incidents.engine import mishaps
from incidents.engine.background import background
from incidents.engine.encoder import Encoder

# How strongly each kind of variation is damped, and differences between problems are stretched.
TONE = 0.3
WORDING = 0.15
PROBLEM = 0.12


@dataclass(frozen=True, eq=False)
class Reference:
    """The encoder's view of complaints in general."""

    mean: NDArray[np.float32]
    # A square matrix that stretches what tells problems apart and shrinks what does not.
    projection: NDArray[np.float32]
    # Scores a centred vector: 0 for a bare statement of a problem, 1 for pure venting.
    venting: NDArray[np.float32]
    # The linear classifier of mishaps.py.
    mishap_weights: NDArray[np.float32]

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
    """Fit the reference on the invented complaints: a few seconds, once for each encoder."""
    complaints = encoder.encode_examples(background().complaints).astype(np.float64)
    problems = np.stack(np.split(complaints, len(background().problems)))
    asides = encoder.encode_examples(background().asides).astype(np.float64)
    mean = problems.mean(axis=(0, 1))
    identity = np.eye(len(mean))

    nuisance = TONE * _spread(asides) + WORDING * _spread(
        np.vstack(list(problems - problems.mean(axis=1, keepdims=True)))
    )
    damp = _power(identity + nuisance, -0.5)
    stretch = _power(identity + PROBLEM * _spread(problems.mean(axis=1) @ damp), 0.5)
    venting = asides.mean(axis=0) - mean
    return Reference(
        mean=mean.astype(np.float32),
        projection=(damp @ stretch).astype(np.float32),
        venting=(venting / (venting @ venting)).astype(np.float32),
        mishap_weights=mishaps.fit(encoder),
    )


def _spread(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the covariance, scaled to a mean variance of 1 so that any encoder fits."""
    covariance = np.cov(vectors, rowvar=False)
    return covariance / covariance.diagonal().mean()


def _power(matrix: NDArray[np.float64], exponent: float) -> NDArray[np.float64]:
    values, directions = np.linalg.eigh(matrix)
    return (directions * values**exponent) @ directions.T
