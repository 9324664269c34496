"""Giving events their place in the Merkle tree, and signing its root."""

import logging
from contextlib import suppress
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.utils.text import slugify

from core import keys
from core.log import events, merkle, notes
from core.models import Checkpoint, Event, Node, Unsealed

logger = logging.getLogger(__name__)

BATCH = 200


def _signer() -> tuple[str, Ed25519PrivateKey]:
    # The name comes from the key, not the host, so that a site can move and keep its log.
    name = f"harmtrace/{keys.derive('log name').hex()[:16]}"
    return name, Ed25519PrivateKey.from_private_bytes(keys.derive("log signature"))


def verifier_key() -> str:
    return notes.verifier_key(*_signer())


def sign(text: str) -> str:
    return notes.sign(text, *_signer())


def _checkpoint(frontier: merkle.Frontier) -> str:
    return sign(notes.checkpoint_text(_signer()[0], frontier.size, frontier.root()))


def empty_checkpoint() -> str:
    return _checkpoint(merkle.Frontier())


def latest_checkpoint() -> Checkpoint | None:
    return Checkpoint.objects.order_by("size").last()


def export_path() -> Path:
    """The file outside the database that holds the newest checkpoint.

    It depends on the settings alone, so that whoever can change the database cannot hide it.
    """
    if connection.vendor == "sqlite":
        return settings.DATA_DIR / "checkpoint.txt"
    return settings.DATA_DIR / f"checkpoint-{slugify(connection.settings_dict['NAME'])}.txt"


def exported_checkpoint() -> str | None:
    """The newest checkpoint as it is kept outside the database, so that a cut tail shows."""
    path = export_path()
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else None


def _stored(level: int, index: int) -> bytes:
    return bytes.fromhex(Node.objects.get(level=level, index=index).hash)


class Unsound(Exception):
    """The stored tree is not the one that was last signed, so nothing more may be."""


def _frontier() -> merkle.Frontier:
    latest = latest_checkpoint()
    if latest is None:
        return merkle.Frontier()
    with suppress(notes.BadNote, Node.DoesNotExist, ValueError):
        frontier = merkle.Frontier(latest.size, _stored)
        if notes.read_checkpoint(latest.note, verifier_key()) == (latest.size, frontier.root()):
            return frontier
    raise Unsound("The tree differs from its last checkpoint. Run `harmtrace verify_log`.")


def _authentic(ids: list[int]) -> list[Event]:
    """Keep the events whose MACs are good and that are not copies.

    Signing an event that was put straight into the database would vouch for it to everyone.
    """
    copies = set(events.replayed().filter(pk__in=ids).values_list("pk", flat=True))
    waiting = Event.objects.filter(pk__in=set(ids) - copies).prefetch_related("entries")
    sound = [event for event in waiting if events.is_authentic(event)]
    if len(sound) < len(ids):
        logger.error("An event is forged, and stays unsealed. Run `harmtrace verify_log`.")
    return sound


def seal() -> None:
    """Append every waiting event. Of two rival sealers, the unique places let only one commit."""
    passed = 0  # an event that commits late, with a lower id, waits for the next run
    waiting = Unsealed.objects.order_by("pk").values_list("pk", flat=True)
    while waiting.filter(pk__gt=passed).exists():
        frontier = _frontier()
        size, ids = frontier.size, list(waiting.filter(pk__gt=passed)[:BATCH])
        try:
            _append(frontier, _authentic(ids))
            passed = max(ids, default=passed)
        except IntegrityError:
            if _frontier().size == size:  # no rival got there first
                raise


def _append(frontier: merkle.Frontier, batch: list[Event]) -> None:
    if not batch:
        return
    nodes = [
        Node(level=level, index=index, hash=root.hex(), event=None if level else event)
        for event in batch
        for (level, index), root in frontier.append(merkle.leaf_hash(events.leaf(event)))
    ]
    note = _checkpoint(frontier)
    with transaction.atomic():
        Node.objects.bulk_create(nodes)
        Unsealed.objects.filter(event__in=batch).delete()
        Checkpoint.objects.create(size=frontier.size, note=note)
    _export(note, frontier.size)


def _export(note: str, new_size: int) -> None:
    """Replace the exported checkpoint, unless the log has lost it: then it is the evidence."""
    if kept := exported_checkpoint():
        try:
            size, root = notes.read_checkpoint(kept, verifier_key())
            if merkle.Frontier(size, _stored).root() != root:
                raise notes.BadNote("the log has another history")
        except (notes.BadNote, Node.DoesNotExist):
            logger.error("The log does not extend %s. Run `harmtrace verify_log`.", export_path())
            return
        if size >= new_size:  # a rival sealer has gone further
            return
    draft = export_path().with_suffix(f".{new_size}")
    draft.write_text(note, encoding="utf-8")
    draft.replace(export_path())
