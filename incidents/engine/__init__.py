"""Numerical and text code behind grouping. Nothing here imports Django."""
