"""384-bit hashes ("sketches") of reports' vectors, for a fast shortlist of near neighbours."""

import numpy as np
from numpy.typing import NDArray

from incidents.engine.clustering.reference import Reference
from incidents.engine.clustering.similarity import SUMMARY_SHARE_OF_MEANING
from incidents.engine.clustering.smoothing import Matrix, unit

Sketches = NDArray[np.uint64]  # a column for each report, so that a scan reads memory in order

WORDS = 6
AT_ONCE = 8192  # which fit the processor's cache


def of(vectors: Matrix, reference: Reference, summaries: Matrix | None = None) -> Sketches:
    """Sketch each vector by the signs of its offsets. A missing summary is a row of zeros."""
    rows = unit(vectors - reference.mean)
    if summaries is not None:
        told = unit(summaries - reference.mean)
        share = SUMMARY_SHARE_OF_MEANING * summaries.any(axis=1, keepdims=True)
        rows = (1 - share) * rows + share * told
    signs = rows[:, np.arange(64 * WORDS) % rows.shape[1]] > 0
    return from_bytes(np.packbits(signs, axis=1).tobytes())


def from_bytes(joined: bytes) -> Sketches:
    return np.ascontiguousarray(np.frombuffer(joined, dtype="<u8").reshape(-1, WORDS).T)


def to_bytes(sketches: Sketches) -> list[bytes]:
    return [column.tobytes() for column in sketches.T]


def distances(sketches: Sketches, asked: Sketches) -> NDArray[np.uint16]:
    """Return the Hamming distance from each sketch to `asked`."""
    found = np.zeros(sketches.shape[1], dtype=np.uint16)
    for start in range(0, len(found), AT_ONCE):
        part = slice(start, start + AT_ONCE)
        np.bitwise_count(sketches[:, part] ^ asked[:, None]).sum(axis=0, out=found[part])
    return found


def least(distances: NDArray[np.uint16], count: int) -> NDArray[np.int64]:
    """Return the indices of the `count` smallest distances, in no order."""
    if len(distances) <= count:
        return np.arange(len(distances))
    sample = np.sort(distances[::32])  # enough to guess a limit that lets about twice as many by
    near = np.flatnonzero(distances <= sample[min(count // 16 + 4, len(sample) - 1)])
    if len(near) < count:
        near = np.arange(len(distances))
    return near[np.argsort(distances[near], kind="stable")[:count]]
