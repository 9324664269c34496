"""Rewriting the files that reporters attach, so that only what they show is kept."""


class TooLong(ValueError):
    """The file has too many frames, or too much on its pages."""
