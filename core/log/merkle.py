"""RFC 6962 Merkle trees and their proofs, over stored subtree roots. No Django here."""

import hashlib
from collections.abc import Callable, Iterable, Sequence

Lookup = Callable[[int, int], bytes]
"""Gives the root of the complete subtree at (level, index)."""

Place = tuple[int, int]
Span = tuple[int, int]  # the leaves from a start up to an end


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


def _split(count: int) -> int:
    return 1 << ((count - 1).bit_length() - 1)


def inclusion_spans(index: int, size: int) -> list[Span]:
    """The subtrees whose roots prove that a leaf is in a tree, from the leaf upward."""
    spans, start, end = [], 0, size
    while end - start > 1:
        middle = start + _split(end - start)
        spans.append((middle, end) if index < middle else (start, middle))
        start, end = (start, middle) if index < middle else (middle, end)
    return spans[::-1]


def consistency_spans(old: int, new: int) -> list[Span]:
    """The subtrees whose roots prove that a tree extends an earlier one of at least one leaf."""
    spans, start, end = [], 0, new
    while end > old:
        middle = start + _split(end - start)
        spans.append((middle, end) if old <= middle else (start, middle))
        start, end = (start, middle) if old <= middle else (middle, end)
    if start:  # otherwise this is the old root, which the verifier holds
        spans.append((start, end))
    return spans[::-1]


def places_in(spans: Iterable[Span]) -> set[Place]:
    """The stored nodes that `roots_of` will look up."""
    return {place for span in spans for place in _cover(*span)}


def roots_of(spans: Iterable[Span], lookup: Lookup) -> list[bytes]:
    return [_fold([lookup(*place) for place in _cover(*span)]) for span in spans]


def _climb(seed: bytes, at: int, last: int, proof: Sequence[bytes]) -> tuple[bytes, bytes] | None:
    """The roots of the tree that ends at the seed and of the whole, if the proof's length fits."""
    old = new = seed
    for sibling in proof:
        if last == 0:
            return None
        if at % 2 or at == last:
            old, new = node_hash(sibling, old), node_hash(sibling, new)
            while at and not at % 2:
                at, last = at // 2, last // 2
        else:
            new = node_hash(new, sibling)
        at, last = at // 2, last // 2
    return None if last else (old, new)


def is_included(leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    if not 0 <= index < size or len(leaf) != 32:
        return False
    roots = _climb(leaf, index, size - 1, proof)
    return roots is not None and roots[1] == root


def is_consistent(
    old: int, new: int, proof: Sequence[bytes], old_root: bytes, new_root: bytes
) -> bool:
    if not 0 < old <= new:
        return False
    if old == new or not proof:
        return old == new and not proof and old_root == new_root
    seed, *rest = [old_root, *proof] if old.bit_count() == 1 else proof
    at, last = old - 1, new - 1
    while at % 2:
        at, last = at // 2, last // 2
    return _climb(seed, at, last, rest) == (old_root, new_root)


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
