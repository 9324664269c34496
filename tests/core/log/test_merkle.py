import base64
import hashlib
import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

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


def vectors(public_data, name):
    cases = json.loads((public_data / f"vectors/merkle/{name}.json").read_text())
    assert (len(cases), sum(not case["wantErr"] for case in cases)) == (98, 6)
    for case in cases:
        yield case, [base64.b64decode(item) for item in case["proof"] or []]


def test_inclusion_is_judged_as_in_the_published_vectors(public_data):
    for case, proof in vectors(public_data, "inclusion"):
        leaf, root = (base64.b64decode(case[name]) for name in ("leafHash", "root"))
        verdict = merkle.is_included(leaf, case["leafIdx"], case["treeSize"], proof, root)
        assert verdict != case["wantErr"], case["file"]


def test_consistency_is_judged_as_in_the_published_vectors(public_data):
    for case, proof in vectors(public_data, "consistency"):
        roots = (base64.b64decode(case[name]) for name in ("root1", "root2"))
        verdict = merkle.is_consistent(case["size1"], case["size2"], proof, *roots)
        assert verdict != case["wantErr"], case["file"]


class Tree:
    def __init__(self, leaves):
        self.leaves, self.stored, frontier = (
            [merkle.leaf_hash(x) for x in leaves],
            {},
            merkle.Frontier(),
        )
        self.roots = [frontier.root()]
        for leaf in self.leaves:
            self.stored |= dict(frontier.append(leaf))
            self.roots.append(frontier.root())

    def prove(self, spans):
        return merkle.roots_of(spans, lambda *place: self.stored[place])


def test_our_proofs_are_those_of_the_published_vectors(public_data):
    given = json.loads((public_data / "vectors/merkle/roots.json").read_text())
    tree, compared = Tree(map(bytes.fromhex, given["leaves_hex"])), 0
    for name, spans, sizes in [
        ("inclusion", merkle.inclusion_spans, ("leafIdx", "treeSize")),
        ("consistency", merkle.consistency_spans, ("size1", "size2")),
    ]:
        for case, proof in vectors(public_data, name):
            if proof and not case["wantErr"]:
                assert tree.prove(spans(*(case[size] for size in sizes))) == proof
                compared += 1
    assert compared == 8


def test_every_proof_holds_at_every_small_size_and_for_no_neighbour():
    tree = Tree(bytes([n]) for n in range(66))
    for size in range(1, 66):
        root = tree.roots[size]
        for index in range(size):
            leaf, proof = tree.leaves[index], tree.prove(merkle.inclusion_spans(index, size))
            assert merkle.is_included(leaf, index, size, proof, root)
            assert not merkle.is_included(leaf, index + 1, size, proof, root)
            assert not merkle.is_included(tree.leaves[index + 1], index, size, proof, root)
            old = index + 1
            proof = tree.prove(merkle.consistency_spans(old, size))
            assert merkle.is_consistent(old, size, proof, tree.roots[old], root)
            assert not merkle.is_consistent(old, size, proof, tree.roots[old - 1], root)
            assert not merkle.is_consistent(old, size, proof, tree.roots[old], tree.roots[size + 1])


@given(st.lists(st.binary(max_size=3), min_size=2, max_size=40), st.data())
def test_no_proof_links_a_rewritten_history_to_the_true_one(leaves, data):
    old = data.draw(st.integers(1, len(leaves)))
    at = data.draw(st.integers(0, old - 1))
    true, false = Tree(leaves), Tree([*leaves[:at], b"rewritten", *leaves[at + 1 :]])
    for prover in (true, false):
        proof = prover.prove(merkle.consistency_spans(old, len(leaves)))
        assert not merkle.is_consistent(old, len(leaves), proof, true.roots[old], false.roots[-1])


@given(st.integers(2, 40), st.data())
def test_a_proof_with_a_hash_changed_dropped_or_added_fails(size, data):
    tree, index = Tree(bytes([n]) for n in range(size)), data.draw(st.integers(0, size - 1))
    proof = tree.prove(merkle.inclusion_spans(index, size))
    at = data.draw(st.integers(0, len(proof) - 1))
    for middle in ([], [bytes(32)], [proof[at]] * 2):
        wrong = [*proof[:at], *middle, *proof[at + 1 :]]
        assert not merkle.is_included(tree.leaves[index], index, size, wrong, tree.roots[size])


@given(st.integers(1, 2**40), st.data())
def test_a_proof_reads_a_logarithm_of_the_tree(size, data):
    index = data.draw(st.integers(0, size - 1))
    for spans in (merkle.inclusion_spans(index, size), merkle.consistency_spans(index + 1, size)):
        assert len(merkle.places_in(spans)) <= 2 * size.bit_length()


def test_a_note_may_be_cosigned_but_not_malformed_or_of_another_origin():
    key, other = Ed25519PrivateKey.generate(), Ed25519PrivateKey.generate()
    verifier, text = notes.verifier_key("log", key), notes.checkpoint_text("log", 7, b"r" * 32)
    note = notes.sign(text, "log", key)
    cosigned = note + notes.sign(text, "witness", other).removeprefix(f"{text}\n") * 16
    assert notes.read_checkpoint(cosigned, verifier)[0] == 7
    texts = [text.replace("log", "blog"), text.replace("\n7", "\n07"), text + "\a\n"]
    for wrong in [note.rstrip(), note + "junk\n", *(notes.sign(t, "log", key) for t in texts)]:
        with pytest.raises(notes.BadNote):
            notes.read_checkpoint(wrong, verifier)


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
