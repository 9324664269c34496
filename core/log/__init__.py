"""The append-only log: events, their Merkle tree, and the check that records agree with both."""
