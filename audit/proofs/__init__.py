"""The public face of the log: its checkpoint, its key, and proofs that hold only hashes."""
