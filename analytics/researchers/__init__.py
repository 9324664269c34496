"""Becoming a researcher, and ceasing to be one."""
