"""Outcome audits: from a table of cases to the figures that each viewer may see."""
