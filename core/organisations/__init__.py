"""Organisations: claiming, joining, managing and merging them."""
