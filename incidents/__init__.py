"""Intake, receipts, grouping, triage and fixes."""
