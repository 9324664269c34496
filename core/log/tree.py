"""Giving events their place in the Merkle tree, and signing its root."""

import logging
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings
from django.db import connection, transaction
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


def latest_checkpoint() -> Checkpoint | None:
    return Checkpoint.objects.order_by("size").last()


def _export_path() -> Path:
    """Named by the settings alone: whoever can change the database must not be able to hide it."""
    if connection.vendor == "sqlite":
        return settings.DATA_DIR / "checkpoint.txt"
    return settings.DATA_DIR / f"checkpoint-{slugify(connection.settings_dict['NAME'])}.txt"


def exported_checkpoint() -> str | None:
    """The newest checkpoint as it is kept outside the database, so that a cut tail shows."""
    path = _export_path()
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else None


def _stored(level: int, index: int) -> bytes:
    return bytes.fromhex(Node.objects.get(level=level, index=index).hash)


def seal() -> None:
    """Append every waiting event. Of two rival sealers, the unique places let only one commit."""
    while True:
        latest = latest_checkpoint()
        ids = list(Unsealed.objects.order_by("pk").values_list("pk", flat=True)[:BATCH])
        if not ids:
            return
        frontier = merkle.Frontier(latest.size if latest else 0, _stored)
        nodes = [
            Node(level=level, index=index, hash=root.hex(), event=None if level else event)
            for event in Event.objects.filter(pk__in=ids).prefetch_related("entries")
            for (level, index), root in frontier.append(merkle.leaf_hash(events.leaf(event)))
        ]
        name, key = _signer()
        note = notes.sign(notes.checkpoint_text(name, frontier.size, frontier.root()), name, key)
        with transaction.atomic():
            Node.objects.bulk_create(nodes)
            Unsealed.objects.filter(pk__in=ids).delete()
            Checkpoint.objects.create(size=frontier.size, note=note)
        _export(note)


def _export(note: str) -> None:
    """Replace the exported checkpoint, unless the log has lost it: then it is the evidence."""
    if kept := exported_checkpoint():
        try:
            size, root = notes.read_checkpoint(kept, verifier_key())
            if merkle.Frontier(size, _stored).root() != root:
                raise notes.BadNote("the log has another history")
        except (notes.BadNote, Node.DoesNotExist):
            logger.error("The log does not extend %s. Run `harmtrace verify_log`.", _export_path())
            return
    draft = _export_path().with_suffix(".new")
    draft.write_text(note, encoding="utf-8")
    draft.replace(_export_path())
