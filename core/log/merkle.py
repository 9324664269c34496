"""RFC 6962 Merkle trees over stored subtree roots. No Django here."""

import hashlib
from collections.abc import Callable, Sequence

Lookup = Callable[[int, int], bytes]
"""Gives the root of the complete subtree at (level, index)."""

Place = tuple[int, int]


def leaf_hash(data: bytes) -> bytes:
    return hashlib.sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\x01" + left + right).digest()


class Frontier:
    """The few subtree roots that suffice to extend a tree and to compute its root."""

    def __init__(self, size: int = 0, lookup: Lookup | None = None) -> None:
        self.size = size
        self._roots = [lookup(*place) for place in _cover(0, size)] if lookup else []

    def append(self, leaf: bytes) -> list[tuple[Place, bytes]]:
        """Add a leaf hash. Gives each subtree that this completes, the leaf's own first."""
        level, index, root = 0, self.size, leaf
        completed = [((level, index), root)]
        while index % 2:
            level, index, root = level + 1, index // 2, node_hash(self._roots.pop(), root)
            completed.append(((level, index), root))
        self._roots.append(root)
        self.size += 1
        return completed

    def root(self) -> bytes:
        return _fold(self._roots)


def _cover(start: int, end: int) -> list[Place]:
    """The complete subtrees that make up the leaves from `start` to `end`, largest first."""
    places = []
    while start < end:
        level = (end - start).bit_length() - 1
        places.append((level, start >> level))
        start += 1 << level
    return places


def _fold(roots: Sequence[bytes]) -> bytes:
    if not roots:
        return hashlib.sha256(b"").digest()
    root = roots[-1]
    for left in reversed(roots[:-1]):
        root = node_hash(left, root)
    return root
