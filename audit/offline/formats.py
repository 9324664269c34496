"""The two kinds of evidence file: an auditor's bundle, and a reporter's `.tlog-proof`."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

import rfc8785

from core.log import notes

Json = dict[str, Any]
BUNDLE = "harmtrace/bundle@v1"
PROOF = "c2sp.org/tlog-proof@v1"


class Invalid(Exception):
    """Names the first thing that is wrong with a file."""


def _seal_text(body: Json) -> str:
    return f"{BUNDLE}\n{notes.encode(hashlib.sha256(rfc8785.dumps(body)).digest())}\n"


def sealed(body: Json, sign: Callable[[str], str]) -> Json:
    """Add the site's signature to a bundle.

    The seal covers the canonical JSON, so that nothing can be left out or added in transit.
    """
    body = {"format": BUNDLE, **body}
    return body | {"seal": sign(_seal_text(body))}


def _unique_keys(pairs: list[tuple[str, Any]]) -> Json:
    """Build a JSON object, refusing repeated keys.

    A repeated key could show a reader one value and the verifier another.
    """
    if len(found := dict(pairs)) < len(pairs):
        raise Invalid("It repeats a key.")
    return found


def read_bundle(text: str, key: str) -> Json:
    body = json.loads(text, object_pairs_hook=_unique_keys)
    if not isinstance(body, dict) or body.get("format") != BUNDLE:
        raise Invalid(f"It is neither a bundle ({BUNDLE}) nor a proof ({PROOF}).")
    seal = body.pop("seal")
    try:
        signed = notes.open_note(seal, key)
    except notes.BadNote as error:
        raise Invalid(f"Its seal cannot be trusted: {error}.") from None
    if signed != _seal_text(body) or seal.count("\n—") != 1:
        raise Invalid("It was changed after the site sealed it.")
    return body


def write_proof(event: Json, opening: Json, checkpoint: str) -> str:
    """Write a reporter's proof in the C2SP tlog-proof format.

    The format has no place for the leaf, so it goes in `extra`, with the report's opening.
    """
    extra = notes.encode(rfc8785.dumps({"leaf": event["leaf"], "opening": opening}))
    lines = [PROOF, f"extra {extra}", f"index {event['index']}", *event["proof"], "", checkpoint]
    return "\n".join(lines)


def read_proof(text: str) -> Json:
    """Parse a reporter's proof into the shape of a bundle with one event."""
    head, _, checkpoint = text.partition("\n\n")
    first, extra, index, *proof = head.split("\n")
    if first != PROOF or not (extra.startswith("extra ") and index.startswith("index ")):
        raise ValueError
    given = json.loads(notes.decode(extra.removeprefix("extra ")), object_pairs_hook=_unique_keys)
    event = {"index": int(index.removeprefix("index ")), "leaf": given["leaf"], "proof": proof}
    return {"checkpoint": checkpoint, "events": [event], "openings": [given["opening"]]}
