"""Deciding, from their vectors, which reports describe the same problem."""
