"""The operator's language model: trying it, and having it read and match reports."""
