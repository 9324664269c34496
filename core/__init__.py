"""Accounts and organisations, the event log, jobs, notifications and tables."""
