"""Signals, fix verdicts, evaluations and legal clocks."""
