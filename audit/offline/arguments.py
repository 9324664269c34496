"""Argument types that the offline commands share."""

from argparse import ArgumentTypeError
from contextlib import suppress
from pathlib import Path

from core.log import notes


def verifier_key(given: str) -> str:
    """Read the log's public key, given directly or as the name of a file."""
    with suppress(OSError, ValueError):
        given = Path(given).read_text(encoding="utf-8-sig")
    try:
        notes.read_key(given.strip())
    except notes.BadNote as error:
        raise ArgumentTypeError(f"{error}, nor a file that holds one") from None
    return given.strip()
