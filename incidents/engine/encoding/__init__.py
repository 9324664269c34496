"""Turning texts into vectors with a sentence encoder."""
