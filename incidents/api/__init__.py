"""The API routes of this app."""
