"""The log's public checkpoint and proofs."""

from core.log import merkle, notes, tree


def test_anyone_gets_proofs_that_fit_the_checkpoint(deployment, client):
    tree.seal()
    key = client.get("/log/key").text.strip()
    size, root = notes.read_checkpoint(client.get("/log/checkpoint").text, key)
    for index in range(size):
        given = client.get("/api/v1/log/inclusion/", {"index": index, "size": size}).json()
        proof = [notes.decode(item) for item in given["proof"]]
        assert merkle.is_included(notes.decode(given["leaf_hash"]), index, size, proof, root)
    for query in (
        "inclusion/",
        f"inclusion/?index={size}&size={size}",
        "inclusion/?index=-1&size=1",
        "consistency/?old=2&new=1",
        "consistency/?old=0&new=1",
        "consistency/?old=%00&new=1",
        f"consistency/?old=1&new={size + 1}",
        f"consistency/?old=1&new={10**30}",
    ):
        assert client.get(f"/api/v1/log/{query}").status_code == 400, query
