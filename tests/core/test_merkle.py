import hashlib
import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from core.log import merkle, notes


def root_by_definition(leaves):
    if len(leaves) <= 1:
        return leaves[0] if leaves else hashlib.sha256(b"").digest()
    split = 1 << ((len(leaves) - 1).bit_length() - 1)
    return merkle.node_hash(root_by_definition(leaves[:split]), root_by_definition(leaves[split:]))


def test_roots_match_the_published_vectors(public_data):
    vectors = json.loads((public_data / "vectors/merkle/roots.json").read_text())
    frontier = merkle.Frontier()
    roots = [frontier.root().hex()]
    for leaf in vectors["leaves_hex"]:
        frontier.append(merkle.leaf_hash(bytes.fromhex(leaf)))
        roots.append(frontier.root().hex())
    assert roots == vectors["root_hex_by_size"]


def test_a_tree_resumes_from_a_few_stored_nodes_at_every_size():
    leaves, stored = [merkle.leaf_hash(bytes([n])) for n in range(70)], {}
    reads = []

    def lookup(*place):
        reads.append(place)
        return stored[place]

    for size, leaf in enumerate(leaves):
        reads.clear()
        frontier = merkle.Frontier(size, lookup)
        stored |= dict(frontier.append(leaf))
        assert frontier.root() == root_by_definition(leaves[: size + 1])
        assert len(reads) == size.bit_count()


def test_the_published_signed_note_opens(public_data):
    example = json.loads((public_data / "vectors/signed-note/example.json").read_text())
    assert notes.open_note(example["note"], example["vkey"]) == "This is an example message.\n"


def test_a_checkpoint_opens_only_unchanged_and_with_its_own_key():
    key, other = Ed25519PrivateKey.generate(), Ed25519PrivateKey.generate()
    note = notes.sign(notes.checkpoint_text("log", 7, b"r" * 32), "log", key)
    assert notes.read_checkpoint(note, notes.verifier_key("log", key)) == (7, b"r" * 32)
    for changed, signer in [(note.replace("\n7\n", "\n6\n"), key), (note, other), ("junk", key)]:
        with pytest.raises(notes.BadNote):
            notes.read_checkpoint(changed, notes.verifier_key("log", signer))
