"""What grouping needs to know about an encoder, so that it can run without the model."""

from dataclasses import dataclass, fields
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from incidents.engine.clustering import mishaps
from incidents.engine.clustering.smoothing import Matrix, unit
from incidents.engine.encoding.encoder import Encoder
from incidents.engine.text.background import background

# How strongly each kind of variation is damped, and differences between problems are stretched.
TONE = 0.3
WORDING = 0.5
PROBLEM = 0.1

# The contrastive fit. The penalty holds its map near the identity.
TEMPERATURE = 0.1
PENALTY = 0.25
MOMENTUM = 0.8
STEPS = 40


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
    sizes = [len(wordings) for wordings in background().problems]
    labels = np.repeat(np.arange(len(sizes)), sizes)
    problems = np.array([complaints[labels == label].mean(axis=0) for label in range(len(sizes))])
    asides = encoder.encode_examples(background().asides).astype(np.float64)
    mean = complaints.mean(axis=0)
    identity = np.eye(len(mean))

    nuisance = TONE * _spread(asides) + WORDING * _spread(complaints - problems[labels])
    damp = _power(identity + nuisance, -0.5)
    projection = damp @ (identity + PROBLEM * _spread(problems @ damp))
    projection = projection @ _contrast(unit((complaints - mean) @ projection), labels)
    venting = asides.mean(axis=0) - mean
    return Reference(
        mean=mean.astype(np.float32),
        projection=projection.astype(np.float32),
        venting=(venting / (venting @ venting)).astype(np.float32),
        mishap_weights=mishaps.fit(encoder),
    )


def _contrast(rows: Matrix, labels: NDArray[np.int64]) -> Matrix:
    """Learn a map under which a wording's nearest are the other wordings of its problem.

    Gradient descent on a supervised contrastive loss. Covariances alone tell money from memory,
    but hardly a refund from a cancellation.
    """
    wanted = (labels[:, None] == labels).astype(np.float32)
    np.fill_diagonal(wanted, 0)
    wanted /= wanted.sum(axis=1, keepdims=True).clip(min=1)
    identity = np.eye(rows.shape[1], dtype=np.float32)
    mapping, velocity = identity, np.zeros_like(identity)
    for _ in range(STEPS):
        mapped = rows @ mapping
        lengths = np.linalg.norm(mapped, axis=1, keepdims=True)
        mapped /= lengths
        scores = mapped @ mapped.T / TEMPERATURE
        np.fill_diagonal(scores, -np.inf)
        errors = (softmax(scores, axis=1) - wanted) / (len(rows) * TEMPERATURE)
        slopes = (errors + errors.T) @ mapped
        slopes -= mapped * (slopes * mapped).sum(axis=1, keepdims=True)
        gradient = rows.T @ (slopes / lengths) + PENALTY * (mapping - identity)
        velocity = MOMENTUM * velocity - gradient
        mapping = mapping + velocity
    return mapping


def _spread(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the covariance, scaled to a mean variance of 1 so that any encoder fits."""
    covariance = np.cov(vectors, rowvar=False)
    return covariance / covariance.diagonal().mean()


def _power(matrix: NDArray[np.float64], exponent: float) -> NDArray[np.float64]:
    values, directions = np.linalg.eigh(matrix)
    return (directions * values**exponent) @ directions.T
