"""Entries from other incident databases."""
