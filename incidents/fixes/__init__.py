"""Fixes: recording and landing them, and weighing the evidence on whether they held."""
