"""Caches of the encoder's vectors, in memory and on disk."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Run = Callable[[list[str]], NDArray[np.float32]]

RECENT = 4096
PROBE = "The assistant gave the wrong answer."


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "harmtrace"


class Memory:
    def __init__(self, name: str, run: Run) -> None:
        self._name, self._run = name, run
        self._recent: dict[str, NDArray[np.float32]] = {}

    def recent(self, parts: list[str]) -> NDArray[np.float32]:
        """Encode texts, with a cache in memory of the latest ones.

        Rating gravity reads the sentences that grouping has just read. These never reach a disk.
        """
        if new := [part for part in parts if part not in self._recent]:
            self._recent |= zip(new, self._run(new), strict=True)
        vectors = np.array([self._recent[part] for part in parts])
        for old in list(islice(self._recent, max(len(self._recent) - RECENT, 0))):
            del self._recent[old]
        return vectors

    def kept(self, parts: list[str]) -> NDArray[np.float32]:
        """Encode example texts, with a cache on disk that processes share."""
        key = hashlib.sha256(repr((self._name, self._signature, parts)).encode()).hexdigest()
        folder = cache_folder()
        path = folder / f"{key[:32]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.load(path)
        vectors = self._run(parts)
        with suppress(OSError):  # a home that cannot be written only costs time
            folder.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}.npy")
            np.save(draft, vectors)
            draft.replace(path)
        return vectors

    @cached_property
    def _signature(self) -> list[int]:
        """Tells two models apart that were given one name, as a local folder's can be."""
        return np.rint(self._run([PROBE])[0, :16] * 1000).astype(int).tolist()
