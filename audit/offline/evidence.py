"""Checking an evidence file against a key, and keeping only what the log vouches for."""

import codecs
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import rfc8785

from audit.offline import formats
from audit.offline.formats import Invalid, Json
from core import digests
from core.log import merkle, notes


@dataclass(frozen=True)
class Evidence:
    size: int
    root: bytes
    events: list[Json]  # leaves, oldest first
    indexes: dict[int, int]  # each event's place in the tree, by its id
    records: dict[str, Json]  # the opened fields, by "app.model:id"


def load(path: Path, key: str) -> Evidence:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise Invalid(f"It cannot be read: {error.strerror}.") from None
    return check(data, key)


def check(data: bytes, key: str) -> Evidence:
    """Verify a bundle or proof against the log's key and return its content, or raise `Invalid`."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig").replace("\r\n", "\n")
        is_proof = text.startswith(formats.PROOF)
        return _checked(
            formats.read_proof(text) if is_proof else formats.read_bundle(text, key), key
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Invalid("It is damaged, or is no evidence file of HarmTrace.") from None


def _checked(body: Json, key: str) -> Evidence:
    try:
        size, root = notes.read_checkpoint(body["checkpoint"], key)
    except notes.BadNote as error:
        raise Invalid(f"Its checkpoint cannot be trusted: {error}.") from None
    for event in body["events"]:
        leaf = merkle.leaf_hash(rfc8785.dumps(event["leaf"]))
        proof = [notes.decode(item) for item in event["proof"]]
        if not merkle.is_included(leaf, event["index"], size, proof, root):
            raise Invalid(f"Event {event['leaf']['id']!r} is not in the signed log.")
    events = sorted((event["leaf"] for event in body["events"]), key=lambda leaf: leaf["id"])
    indexes = {event["leaf"]["id"]: event["index"] for event in body["events"]}
    if len(indexes) < len(events):
        raise Invalid("It holds an event twice.")
    return Evidence(size, root, events, indexes, _opened(body["openings"], events))


def _opened(openings: list[Json], events: list[Json]) -> dict[str, Json]:
    """Check each record's disclosed fields against their last logged digest, and return them."""
    latest: dict[str, dict[str, str]] = {}
    for event in events:
        for record, said in event["records"].items():
            latest[record] = {} if said is None else latest.get(record, {}) | said
    records: dict[str, Json] = defaultdict(dict)
    for opening in openings:
        record, aspect, fields = opening["record"], opening["aspect"], opening["fields"]
        if latest.get(record, {}).get(aspect) != digests.digest(opening["salt"], aspect, fields):
            raise Invalid(f"The {aspect!r} of {record!r} differs from the log.")
        records[record] |= fields
    return dict(records)
