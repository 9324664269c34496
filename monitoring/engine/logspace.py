"""Evidence is kept in natural logs, since it soon outgrows a float."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]


def log_mean(logs: Floats, axis: int | tuple[int, ...] = -1) -> Floats:
    """The log of the mean of `exp(logs)`."""
    top = logs.max(axis=axis, keepdims=True)
    return np.log(np.exp(logs - top).mean(axis=axis)) + top.squeeze(axis)
