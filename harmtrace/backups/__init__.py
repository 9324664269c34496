"""Backing a site up while it runs, and restoring it."""
