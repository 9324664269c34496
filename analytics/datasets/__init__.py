"""Frozen, citable datasets."""
