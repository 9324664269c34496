"""What grouping needs to know about an encoder, so that it can run without the model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from incidents.engine.encoding.encoder import Encoder


@dataclass(frozen=True, eq=False)
class Reference:
    """The encoder's view of complaints in general."""

    mean: NDArray[np.float32]


def reference_of(encoder: Encoder) -> Reference:
    _, *texts = Path(__file__).with_name("complaints.txt").read_text(encoding="utf-8").splitlines()
    return Reference(encoder.encode(texts).mean(axis=0))
