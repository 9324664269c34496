"""What the offline commands take alike."""

from argparse import ArgumentTypeError
from contextlib import suppress
from pathlib import Path

from core.log import notes


def verifier_key(given: str) -> str:
    """The key itself, or the name of a file that holds it."""
    with suppress(OSError, ValueError):
        given = Path(given).read_text(encoding="utf-8-sig")
    try:
        notes.read_key(given.strip())
    except notes.BadNote as error:
        raise ArgumentTypeError(f"{error}, nor a file that holds one") from None
    return given.strip()
