"""Uploading a table in the browser."""
