"""Dashboards. This app reads the others, and writes nothing."""
