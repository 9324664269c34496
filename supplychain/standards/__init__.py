"""Each deployment's standard of harm."""
