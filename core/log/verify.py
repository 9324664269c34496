"""Checking that the log is intact and that the stored records agree with it."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import TypeVar

from django.apps import apps
from django.db import connection, transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery, prefetch_related_objects

from core.log import events, merkle, notes, tree
from core.models import Audited, Checkpoint, Entry, Event, Node, Unsealed

# Nothing here grows with the site: it holds this many rows, or the entries of one event.
ROWS = 1000
RECORDS = 50  # a report with its transcript can take a megabyte

Row = TypeVar("Row", Event, Node)


class Broken(Exception):
    """Names the first thing that is wrong."""


@dataclass(frozen=True)
class Verified:
    events: int
    sealed: int
    records: int


def verify() -> Verified:
    result = _check_database()
    _raise_first(model.first_file_fault() for model in _audited_models())
    return result


def first_fault() -> str:
    """Describe the first fault in the log, or return "" if it verifies."""
    try:
        verify()
    except Broken as error:
        return str(error)
    return ""


def _audited_models() -> list[type[Audited]]:
    return [model for model in apps.get_models() if issubclass(model, Audited)]


def _raise_first(faults: Iterable[str]) -> None:
    if fault := next(filter(None, faults), ""):
        raise Broken(fault)


def _check_database() -> Verified:
    # Read before the snapshot is taken, so that the file can only be the older of the two.
    exported = tree.exported_checkpoint()
    with snapshot():
        try:
            sealed = _check_tree(exported)
            count = sealed + _check_waiting()
            _check_strays()
            records = sum(_check_records(model) for model in _audited_models())
            _raise_first(model.first_fault() for model in _audited_models())
            return Verified(count, sealed, records)
        except Broken as error:
            fault = str(error)  # dropping its traceback closes the cursors that are still open
    raise Broken(fault)


@contextmanager
def snapshot() -> Iterator[None]:
    """One consistent view of a site that may be serving, without holding up its writers."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        connection.cursor().execute("BEGIN DEFERRED")  # atomic() would take the write lock
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")
    else:
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield


def _with_entries(rows: QuerySet[Row], event_id: str, entries: str) -> Iterator[Row]:
    """Stream rows in chunks, with their events' entries loaded.

    Chunks are cut by their number of entries, since one event can speak of a whole batch.
    """
    own = Entry.objects.filter(event=OuterRef(event_id)).values("event")
    weighed = rows.annotate(weight=Subquery(own.annotate(count=Count("pk")).values("count")))
    chunk: list[Row] = []
    room = ROWS
    for row in weighed.order_by("pk").iterator(ROWS):
        chunk.append(row)
        if (room := room - 1 - (row.weight or 0)) <= 0:
            prefetch_related_objects(chunk, entries)
            yield from chunk
            chunk, room = [], ROWS
    prefetch_related_objects(chunk, entries)
    yield from chunk


def _check_mac(event: Event) -> None:
    if not events.is_authentic(event):
        raise Broken(f"Event {event.pk} was altered, or not written with this site's key.")


def _signed(name: str, note: str, verifier: str) -> tuple[int, bytes]:
    try:
        return notes.read_checkpoint(note, verifier)
    except (notes.BadNote, AttributeError, TypeError) as error:
        raise Broken(f"{name} cannot be trusted: {error}.") from None


def _signed_roots(exported: str | None) -> Iterator[tuple[int, bytes]]:
    """Each size that was signed for, with its root, smallest first."""
    verifier = tree.verifier_key()

    def stored() -> Iterator[tuple[int, bytes]]:
        for size, note in (
            Checkpoint.objects.order_by("size").values_list("size", "note").iterator()
        ):
            head = _signed(f"Checkpoint {size}", note, verifier)
            if head[0] != size:
                raise Broken(f"Checkpoint {size} was signed for {head[0]} events.")
            yield head

    kept = [_signed("The checkpoint in the data folder", exported, verifier)] if exported else []
    return heapq.merge(stored(), kept)


def _check_tree(exported: str | None) -> int:
    roots, frontier, signed = _signed_roots(exported), merkle.Frontier(), 0
    due = next(roots, None)
    # Nodes are stored in the order in which appending completes them.
    stored = _with_entries(Node.objects.select_related("event"), "event_id", "event__entries")
    for node in stored:
        event = node.event  # also None where the row is gone
        if event is None or (node.level, node.index) != (0, frontier.size):
            raise Broken(f"The event at place {frontier.size} of the tree is missing.")
        _check_mac(event)
        (_, leaf), *parents = frontier.append(merkle.leaf_hash(events.leaf(event)))
        if node.hash != leaf.hex():
            raise Broken(f"Event {event.pk} is not what was sealed at place {node.index}.")
        for place, root in parents:
            parent = next(stored, None)
            if not parent or (parent.level, parent.index, parent.hash) != (*place, root.hex()):
                raise Broken(f"The tree's node above event {event.pk} was altered.")
        while due and due[0] <= frontier.size:
            if due != (frontier.size, frontier.root()):
                raise Broken(f"The first {due[0]} events are not those that were signed.")
            signed, due = due[0], next(roots, None)
    if due or signed != frontier.size:
        signed = max([due, *heapq.nlargest(1, roots)])[0] if due else signed
        raise Broken(f"The tree holds {frontier.size} events, but {signed} were signed for.")
    return frontier.size


def _check_waiting() -> int:
    count = 0
    for event in _with_entries(Event.objects.filter(leaf=None), "pk", "entries"):
        _check_mac(event)
        count += 1
    return count


def _check_strays() -> None:
    """Raise `Broken` for inserted rows that no MAC or signature covers."""
    if copy := events.replayed().first():
        raise Broken(f"Event {copy.pk} was inserted: it is a copy of an earlier one.")
    if stray := Event.objects.filter(leaf=None, unsealed=None).first():
        raise Broken(f"Event {stray.pk} is neither in the tree nor waiting for its place.")
    if twice := Unsealed.objects.filter(event__leaf__isnull=False).first():
        raise Broken(f"Event {twice.pk} is in the tree, but waits for a second place.")
    # Digests need no key, so an entry of no event could vouch for any record.
    orphans = Entry.objects.filter(~Exists(Event.objects.filter(pk=OuterRef("event_id"))))
    if orphan := orphans.first():
        raise Broken(f"Event {orphan.event_id} is missing, though an entry claims to be of it.")


def _logged(model: type[Audited]) -> Iterator[tuple[int, dict[str, tuple[str, int]]]]:
    """Each record that should exist, with the last digest of each aspect and its event."""
    entries = Entry.objects.filter(model=model._meta.label_lower).order_by("record_id", "event_id")
    rows = entries.values_list("record_id", "digests", "event_id").iterator(ROWS)
    for pk, history in groupby(rows, itemgetter(0)):
        latest: dict[str, tuple[str, int]] = {}
        for _, digests, event_id in history:
            if digests is None:
                latest = {}
            else:
                latest |= {aspect: (digest, event_id) for aspect, digest in digests.items()}
        if latest:
            yield pk, latest


def _check_records(model: type[Audited]) -> int:
    name = str(model._meta.verbose_name).capitalize()
    fields = [field for aspect in model.aspects.values() for field in aspect]
    stored = model._base_manager.only("salt", *fields).order_by("pk").iterator(RECORDS)
    count = 0
    for pk, latest in _logged(model):
        item = next(stored, None)
        if item is None or item.pk > pk:
            raise Broken(f"{name} {pk} is in the log, but has been deleted.")
        if item.pk < pk:
            raise Broken(f"{name} {item.pk} is stored, but no event created it.")
        for aspect, (digest, event_id) in latest.items():
            if not item.agrees_with(aspect, digest):
                raise Broken(f"{name} {pk}: its {aspect} differs from event {event_id}.")
        count += 1
    if item := next(stored, None):
        raise Broken(f"{name} {item.pk} is stored, but no event created it.")
    return count
