"""Moves each report towards its nearest, which averages out what is peculiar to its wording."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix = NDArray[np.float32]

NEIGHBOURS = 16
LOWEST_FLOOR = 0.2
PAIRS_AT_ONCE = 5_000_000


def smooth(rows: Matrix, highest_floor: float = LOWEST_FLOOR, steps: int = 1) -> Matrix:
    """Replace unit rows by the weighted mean of their nearest, themselves included.

    A weight is the square of the similarity above a floor. The floor is that of the farthest
    neighbour, within limits, so that problems in a crowded region are not blurred into one.
    """
    columns, similarities = nearest(rows, NEIGHBOURS)
    floors = similarities.min(axis=1, keepdims=True).clip(LOWEST_FLOOR, highest_floor)
    weights = (similarities - floors).clip(min=0) ** 2
    starts = np.arange(len(rows) + 1) * columns.shape[1]
    graph = sparse.csr_matrix((weights.ravel(), columns.ravel(), starts), (len(rows), len(rows)))
    for _ in range(steps):
        rows = unit(graph @ rows)
    return rows


def nearest(rows: Matrix, count: int) -> tuple[NDArray[np.int64], Matrix]:
    """Return each row's nearest rows and their similarities, in no order and bounded memory."""
    count = min(count, len(rows))
    columns = np.empty((len(rows), count), dtype=np.int64)
    similarities = np.empty((len(rows), count), dtype=np.float32)
    step = max(PAIRS_AT_ONCE // len(rows), 1)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        matrix = rows[part] @ rows.T
        columns[part] = np.argpartition(matrix, -count, axis=1)[:, -count:]
        similarities[part] = np.take_along_axis(matrix, columns[part], axis=1)
    return columns, similarities


def unit(rows: NDArray[np.floating]) -> Matrix:
    """Scale rows to length 1. Rows of zeros stay zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.divide(rows, np.maximum(lengths, 1e-12)[:, None], dtype=np.float32)
