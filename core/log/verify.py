"""Checking that the log is intact and that the stored records agree with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from django.apps import apps
from django.db import connection, transaction

from core.log import events, merkle, notes, tree
from core.models import Audited, Checkpoint, Entry, Event, Node

CHUNK = 500


class Broken(Exception):
    """Names the first thing that is wrong."""


@dataclass(frozen=True)
class Verified:
    events: int
    sealed: int
    records: int


checks: list[Callable[[], str]] = []
"""Higher apps add here checks of what lies outside the database. Each names a fault, or none."""


def verify() -> Verified:
    result = _check_database()
    if fault := next(filter(None, (check() for check in checks)), ""):
        raise Broken(fault)
    return result


def _check_database() -> Verified:
    # Read before the snapshot is taken, so that the file can only be the older of the two.
    exported = tree.exported_checkpoint()
    with snapshot():
        try:
            count = _check_events()
            sealed = _check_tree(exported)
            models = [model for model in apps.get_models() if issubclass(model, Audited)]
            records = sum(_check_records(model) for model in models)
            if fault := next(filter(None, (model.first_fault() for model in models)), ""):
                raise Broken(fault)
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


def _check_events() -> int:
    count = 0
    for event in Event.objects.prefetch_related("entries").iterator(CHUNK):
        if not events.is_authentic(event):
            raise Broken(f"Event {event.pk} was altered, or not written with this site's key.")
        count += 1
    if copy := events.replayed().first():
        raise Broken(f"Event {copy.pk} was inserted: it is a copy of an earlier one.")
    if stray := Event.objects.filter(leaf=None, unsealed=None).first():
        raise Broken(f"Event {stray.pk} is neither in the tree nor waiting for its place.")
    return count


def _signed_roots(exported: str | None) -> dict[int, bytes]:
    signed = [(f"Checkpoint {c.size}", c.note) for c in Checkpoint.objects.iterator()]
    if exported:
        signed.append(("The checkpoint in the data folder", exported))
    verifier = tree.verifier_key()
    roots: dict[int, bytes] = {}
    for name, note in signed:
        try:
            size, root = notes.read_checkpoint(note, verifier)
        except notes.BadNote as error:
            raise Broken(f"{name} cannot be trusted: {error}.") from None
        if roots.setdefault(size, root) != root:
            raise Broken(f"{name} contradicts another of the same size.")
    return roots


def _check_tree(exported: str | None) -> int:
    roots = _signed_roots(exported)
    frontier = merkle.Frontier()
    stored = Node.objects.order_by("pk").prefetch_related("event__entries").iterator(CHUNK)
    # Nodes are stored in the order in which appending completes them.
    for node in stored:
        event = getattr(node, "event", None)  # also None where the row is gone
        if event is None or (node.level, node.index) != (0, frontier.size):
            raise Broken(f"The event at place {frontier.size} of the tree is missing.")
        (_, leaf), *parents = frontier.append(merkle.leaf_hash(events.leaf(event)))
        if node.hash != leaf.hex():
            raise Broken(f"Event {event.pk} is not what was sealed at place {node.index}.")
        for place, root in parents:
            parent = next(stored, None)
            if not parent or (parent.level, parent.index, parent.hash) != (*place, root.hex()):
                raise Broken(f"The tree's node above event {event.pk} was altered.")
        if frontier.size in roots and roots[frontier.size] != frontier.root():
            raise Broken(f"The first {frontier.size} events are not those that were signed.")
    signed = max(roots, default=0)
    if signed != frontier.size:
        raise Broken(f"The tree holds {frontier.size} events, but {signed} were signed for.")
    return frontier.size


def _logged(model: type[Audited]) -> Iterator[tuple[int, dict[str, tuple[str, int]]]]:
    """Each record that should exist, with the last digest of each aspect and its event."""
    entries = Entry.objects.filter(model=model._meta.label_lower).order_by("record_id", "event_id")
    rows = entries.values_list("record_id", "digests", "event_id").iterator(CHUNK)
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
    stored = model._default_manager.order_by("pk").iterator(CHUNK)
    count = 0
    for pk, latest in _logged(model):
        item = next(stored, None)
        if item is None or item.pk > pk:
            raise Broken(f"{name} {pk} is in the log, but has been deleted.")
        if item.pk < pk:
            raise Broken(f"{name} {item.pk} is stored, but no event created it.")
        for aspect, (digest, event_id) in latest.items():
            if item.digest(aspect) != digest:
                raise Broken(f"{name} {pk}: its {aspect} differs from event {event_id}.")
        count += 1
    if item := next(stored, None):
        raise Broken(f"{name} {item.pk} is stored, but no event created it.")
    return count
