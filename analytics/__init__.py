"""Dashboards, the explorer, scorecards and datasets. It writes only its own tables."""
