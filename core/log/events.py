"""Writing events, in the transaction of the change that they describe."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import Any

import rfc8785
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from core import clock, keys
from core.actors import Actor
from core.db.inserts import insert
from core.jobs import queue
from core.log import kinds
from core.log.kinds import EventKind
from core.models import Audited, Entry, Event, Unsealed
from core.models.audited import plain

Digests = dict[str, str] | None
NONCE = 16  # characters at the head of a MAC, which tell a replayed event from an equal one
_watchers: ContextVar[tuple[Callable[[Event], None], ...]] = ContextVar("watchers", default=())


def record(actor: Actor, kind: EventKind, **details: Any) -> Event:
    """Log one change, as `compose` describes it."""
    composed = compose(actor, kind, **details)
    store([composed])
    return composed[0]


def compose(
    actor: Actor,
    kind: EventKind,
    *,
    created: Iterable[Audited] = (),
    changed: Iterable[tuple[Audited, str]] = (),
    deleted: Iterable[Audited] = (),
    about: Iterable[Audited] = (),
    data: Mapping[str, Any] | None = None,
    claimed_at: datetime | None = None,
) -> tuple[Event, list[Entry]]:
    """Build an event and its entries, for `store`.

    `changed` pairs a record with the aspect that changed. Records in `about` did not change, but
    show the event in their timelines. Call this before deleting the records in `deleted`.
    """
    if kinds.declared().get(kind) is not kind:
        raise TypeError(f"“{kind}” is not a declared kind. Import it from its topic's events.py.")
    said: dict[tuple[str, int], Digests] = {_name(item): {} for item in about}
    new = [(item, aspect) for item in created for aspect in item.aspects]
    for item, aspect in [*new, *changed]:
        said[_name(item)] = (said.get(_name(item)) or {}) | {aspect: item.digest(aspect)}
    said |= {_name(item): None for item in deleted}

    now = clock.now()
    event = Event(
        kind=kind,
        actor=actor.label,
        claimed_at=claimed_at or now,
        recorded_at=now,
        data=plain(dict(data or {})),
    )
    entries = [
        Entry(kind=kind, model=model, record_id=pk, digests=digests)
        for (model, pk), digests in said.items()
    ]
    event.mac = _mac(secrets.token_hex(NONCE // 2), body(event, entries))
    return event, entries


def store(composed: Sequence[tuple[Event, list[Entry]]]) -> None:
    """Log events, and queue the jobs that subscribe to their kinds."""
    if not connection.in_atomic_block:
        raise RuntimeError("An event must share a transaction with its change.")
    insert([event for event, _ in composed])
    for event, entries in composed:
        for entry in entries:
            entry.event_id = event.pk
    insert([entry for _, entries in composed for entry in entries])
    insert([Unsealed(event_id=event.pk) for event, _ in composed])
    for event, _ in composed:
        queue.notify(event)
        for watcher in _watchers.get():
            watcher(event)


@contextmanager
def watching(watcher: Callable[[Event], None]) -> Iterator[None]:
    """Call `watcher` with each event that the block logs, inside that event's transaction."""
    token = _watchers.set((*_watchers.get(), watcher))
    try:
        yield
    finally:
        _watchers.reset(token)


def save(actor: Actor, kind: EventKind, item: Audited, *aspects: str, **more: Any) -> Event:
    """Store a new record, or the named aspects of an existing one, and log that."""
    if aspects:
        item.store(*aspects)
        return record(actor, kind, changed=[(item, aspect) for aspect in aspects], **more)
    item.save()
    return record(actor, kind, created=[item], **more)


def _name(item: Audited) -> tuple[str, int]:
    return item._meta.label_lower, item.pk


def body(event: Event, entries: Iterable[Entry]) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "actor": event.actor,
        "claimed_at": plain(event.claimed_at),
        "recorded_at": plain(event.recorded_at),
        "data": event.data,
        "records": {f"{entry.model}:{entry.record_id}": entry.digests for entry in entries},
    }


def _mac(nonce: str, content: dict[str, Any]) -> str:
    return nonce + keys.derive("event", rfc8785.dumps([nonce, content])).hex()[NONCE:]


def is_authentic(event: Event) -> bool:
    entries = event.entries.all()
    try:
        content = body(event, entries)
        is_true = event.mac == _mac(event.mac[:NONCE], content)
    except rfc8785.CanonicalizationError:
        return False
    is_true = is_true and all(entry.kind == event.kind for entry in entries)
    # The body holds one entry for each record, so a second could hide behind the first.
    return is_true and len(entries) == len(content["records"])


def replayed() -> QuerySet[Event]:
    """Copies of earlier events, whose MACs are as good as the originals'."""
    earlier = Event.objects.filter(mac=OuterRef("mac"), pk__lt=OuterRef("pk"))
    return Event.objects.filter(Exists(earlier))


def leaf(event: Event) -> bytes:
    """The event as the tree holds it: canonical JSON, by RFC 8785."""
    return rfc8785.dumps({"id": event.pk, **body(event, event.entries.all())})
