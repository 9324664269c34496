"""C2SP signed notes and checkpoints, with Ed25519. No Django here."""

import base64
import hashlib

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_ED25519 = b"\x01"


class BadNote(Exception):
    pass


def _b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _typed(key: Ed25519PrivateKey) -> bytes:
    return _ED25519 + key.public_key().public_bytes_raw()


def _key_id(name: str, typed_key: bytes) -> bytes:
    return hashlib.sha256(name.encode() + b"\n" + typed_key).digest()[:4]


def verifier_key(name: str, key: Ed25519PrivateKey) -> str:
    return f"{name}+{_key_id(name, _typed(key)).hex()}+{_b64(_typed(key))}"


def sign(text: str, name: str, key: Ed25519PrivateKey) -> str:
    signature = _key_id(name, _typed(key)) + key.sign(text.encode())
    return f"{text}\n— {name} {_b64(signature)}\n"


def open_note(note: str, verifier: str) -> str:
    """The note's text, if the key has signed it. Signatures of other keys are passed over."""
    text, gap, lines = note.rpartition("\n\n")
    text += "\n"
    signed = False
    try:
        name, _, encoded = verifier.split("+", 2)
        typed_key = base64.b64decode(encoded, validate=True)
        for line in lines.splitlines() if gap else []:
            dash, signer, encoded = line.split(" ")
            signature = base64.b64decode(encoded, validate=True)
            if (dash, signer, signature[:4]) == ("—", name, _key_id(name, typed_key)):
                key = Ed25519PublicKey.from_public_bytes(typed_key[1:])
                key.verify(signature[4:], text.encode())
                signed = True
    except (ValueError, InvalidSignature):
        raise BadNote("its signature is damaged or false") from None
    if not signed:
        raise BadNote("it is not signed by this key")
    return text


def checkpoint_text(origin: str, size: int, root: bytes) -> str:
    return f"{origin}\n{size}\n{_b64(root)}\n"


def read_checkpoint(note: str, verifier: str) -> tuple[int, bytes]:
    """The size and root that a signed checkpoint vouches for."""
    text = open_note(note, verifier)
    try:
        _, size, root = text.split("\n")[:3]
        return int(size), base64.b64decode(root, validate=True)
    except ValueError:
        raise BadNote("it is no checkpoint") from None
