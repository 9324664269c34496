"""The pictures and PDFs that reporters attach, rewritten to keep only what they show."""


class TooLong(ValueError):
    """The file has too many frames, or too much on its pages."""
