"""The two promises of a release: its offered surface stays, and its stored sites still open."""
