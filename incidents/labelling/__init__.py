"""Correcting kinds and themes, the themes that deployers add, and learning from both."""
