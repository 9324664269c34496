"""One deployment's reports, as grouping sees them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Corpus:
    """Texts and their unit vectors. A missing summary is "" with a row of zeros."""

    texts: Sequence[str]
    vectors: NDArray[np.float32]
    summaries: Sequence[str]
    summary_vectors: NDArray[np.float32]

    def __post_init__(self) -> None:
        columns = (self.texts, self.vectors, self.summaries, self.summary_vectors)
        if len({len(column) for column in columns}) > 1:
            raise ValueError("A corpus needs a vector, a summary and its vector for every text.")

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def summarised(self) -> NDArray[np.bool_]:
        return np.asarray(self.summary_vectors.any(axis=1))

    def take(self, rows: Sequence[int] | NDArray[np.integer]) -> "Corpus":
        """Return the given rows, in the given order."""
        index = np.asarray(rows, dtype=np.int64)
        return Corpus(
            [self.texts[row] for row in index],
            self.vectors[index],
            [self.summaries[row] for row in index],
            self.summary_vectors[index],
        )
