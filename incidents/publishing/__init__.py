"""Incidents that a person has published, for anyone to read."""
