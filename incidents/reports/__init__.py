"""Stored reports: who may read them, in what form, and what is counted from them."""
