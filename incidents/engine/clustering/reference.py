"""What grouping needs to know about an encoder, so that it can run without the model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from incidents.engine.encoding.encoder import Encoder
from incidents.themes import THEMES


@dataclass(frozen=True, eq=False)
class Reference:
    """The encoder's view of complaints in general."""

    mean: NDArray[np.float32]


def reference_of(encoder: Encoder) -> Reference:
    return Reference(encoder.encode([theme.definition for theme in THEMES.values()]).mean(axis=0))
