"""Giving events their place in the Merkle tree, and signing its root."""

from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings
from django.db import transaction

from core import keys
from core.log import events, merkle, notes
from core.models import Checkpoint, Event, Node, Unsealed

BATCH = 200


def _signer() -> tuple[str, Ed25519PrivateKey]:
    # The name comes from the key, not the host, so that a site can move and keep its log.
    name = f"harmtrace/{keys.derive('log name').hex()[:16]}"
    return name, Ed25519PrivateKey.from_private_bytes(keys.derive("log signature"))


def verifier_key() -> str:
    return notes.verifier_key(*_signer())


def latest_checkpoint() -> Checkpoint | None:
    return Checkpoint.objects.order_by("size").last()


def exported_checkpoint() -> Path | None:
    """Where the newest checkpoint is kept outside the database, so that a cut tail shows."""
    first = Node.objects.filter(level=0, index=0).first()
    return settings.DATA_DIR / f"checkpoint-{first.hash[:12]}.txt" if first else None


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
    if path := exported_checkpoint():
        draft = path.with_suffix(".new")
        draft.write_text(note, encoding="utf-8")
        draft.replace(path)
