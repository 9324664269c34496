"""The statistics. Nothing here imports Django."""
