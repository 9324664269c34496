"""Inclusion and consistency proofs from the stored tree. Each reads O(log n) nodes."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from core.db.batches import batches
from core.errors import Conflict, Refused
from core.log import merkle, notes, tree
from core.models import Checkpoint, Node

Proof = list[str]  # hashes in base64


def _prove(wanted: list[list[merkle.Span]]) -> list[Proof]:
    levels = defaultdict(list)
    for level, index in merkle.places_in(span for spans in wanted for span in spans):
        levels[level].append(index)
    stored = {
        (level, index): bytes.fromhex(root)
        for level, indexes in levels.items()
        for batch in batches(indexes)
        for index, root in Node.objects.filter(level=level, index__in=batch).values_list(
            "index", "hash"
        )
    }
    try:
        found = [merkle.roots_of(spans, lambda *place: stored[place]) for spans in wanted]
    except KeyError:
        raise Conflict("Part of the log's tree is missing. Tell the operator.") from None
    return [[notes.encode(root) for root in roots] for roots in found]


def _check_size(size: int, field: str) -> None:
    latest = tree.latest_checkpoint()
    if size > (held := latest.size if latest else 0):
        raise Refused(f"The log holds only {held} events.", field=field)


def inclusion(index: int, size: int) -> tuple[str, Proof]:
    """The hash of the leaf at this index, and its proof in the tree of this size."""
    _check_size(size, "size")
    if not 0 <= index < size:
        raise Refused("The index must be below the size.", field="index")
    [leaf], proof = _prove([[(index, index + 1)], merkle.inclusion_spans(index, size)])
    return leaf, proof


def consistency(old: int, new: int) -> Proof:
    _check_size(new, "new")
    if not 0 < old <= new:
        raise Refused("The old size must be from 1 to the new size.", field="old")
    return _prove([merkle.consistency_spans(old, new)])[0]


@dataclass(frozen=True)
class Placed:
    index: int
    proof: Proof


def _indexes(event_ids: Collection[int]) -> dict[int, int]:
    return {
        event_id: index
        for batch in batches(event_ids)
        for event_id, index in Node.objects.filter(event__in=batch).values_list("event_id", "index")
    }


def of_events(event_ids: Collection[int]) -> tuple[Checkpoint, dict[int, Placed]]:
    """Each event's place under the newest checkpoint. Any that still wait are sealed first."""
    indexes = _indexes(event_ids)
    if len(indexes) < len(event_ids):
        try:
            tree.seal()
        except tree.Unsound:
            raise Conflict("The log's tree is damaged. Tell the operator.") from None
        indexes = _indexes(event_ids)
    checkpoint = tree.latest_checkpoint()
    if checkpoint is None or len(indexes) < len(event_ids):
        raise Conflict("An event has no place in the log's tree. Tell the operator.")
    found = _prove([merkle.inclusion_spans(index, checkpoint.size) for index in indexes.values()])
    placed = zip(indexes.items(), found, strict=True)
    return checkpoint, {pk: Placed(index, proof) for (pk, index), proof in placed}
