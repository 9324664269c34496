"""Mending what earlier releases stored of reporters."""
