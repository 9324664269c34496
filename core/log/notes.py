"""C2SP signed notes and checkpoints, with Ed25519. No Django here."""

import base64
import hashlib
import re

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_ED25519 = b"\x01"


class BadNote(Exception):
    pass


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def decode(text: str) -> bytes:
    """Decode base64 strictly: its spare bits would let two strings mean the same."""
    data = base64.b64decode(text, validate=True)
    if encode(data) != text:
        raise ValueError("Not canonical base64.")
    return data


def _typed(key: Ed25519PrivateKey) -> bytes:
    return _ED25519 + key.public_key().public_bytes_raw()


def _key_id(name: str, typed_key: bytes) -> bytes:
    return hashlib.sha256(name.encode() + b"\n" + typed_key).digest()[:4]


def verifier_key(name: str, key: Ed25519PrivateKey) -> str:
    return f"{name}+{_key_id(name, _typed(key)).hex()}+{encode(_typed(key))}"


def sign(text: str, name: str, key: Ed25519PrivateKey) -> str:
    signature = _key_id(name, _typed(key)) + key.sign(text.encode())
    return f"{text}\n— {name} {encode(signature)}\n"


def read_key(verifier: str) -> tuple[str, bytes, Ed25519PublicKey]:
    """The name, id and public key in a verifier key."""
    try:
        name, key_id, encoded = verifier.split("+", 2)
        typed_key = decode(encoded)
        if typed_key[:1] != _ED25519 or key_id != _key_id(name, typed_key).hex():
            raise ValueError
        return name, bytes.fromhex(key_id), Ed25519PublicKey.from_public_bytes(typed_key[1:])
    except ValueError:
        raise BadNote("the key is not an Ed25519 verifier key (name+id+key)") from None


def open_note(note: str, verifier: str) -> str:
    """The note's text, if the key has signed it. Signatures of other keys are passed over."""
    name, key_id, key = read_key(verifier)
    text, gap, lines = note.rpartition("\n\n")
    if not (gap and lines.endswith("\n")) or re.search("[\0-\t\v-\x1f]", note):
        raise BadNote("it is not a signed note")
    text += "\n"
    signed = False
    try:
        for line in lines[:-1].split("\n"):
            dash, signer, encoded = line.split(" ")
            signature = decode(encoded)
            if dash != "—":
                raise ValueError
            if (signer, signature[:4]) == (name, key_id):
                key.verify(signature[4:], text.encode())
                signed = True
    except (ValueError, InvalidSignature):
        raise BadNote("its signature is damaged or false") from None
    if not signed:
        raise BadNote("it is not signed by this key")
    return text


def checkpoint_text(origin: str, size: int, root: bytes) -> str:
    return f"{origin}\n{size}\n{encode(root)}\n"


def read_checkpoint(note: str, verifier: str) -> tuple[int, bytes]:
    """The size and root that a signed checkpoint vouches for."""
    origin, _, rest = open_note(note, verifier).partition("\n")
    found = re.match(r"(0|[1-9][0-9]{0,18})\n([A-Za-z0-9+/]{43}=)\n", rest)
    if not found or origin != verifier.partition("+")[0]:
        raise BadNote("it is no checkpoint of this log")
    return int(found[1]), base64.b64decode(found[2])
