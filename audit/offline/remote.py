"""Fetching a site's checkpoints and proofs. The caller verifies them.

This uses urllib and not `core.http`, since outsiders run the offline commands with only
`cryptography` and `rfc8785` installed. They also need their own proxy, which `core.http` ignores.
"""

import json
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

from core.log import notes

MAX_BYTES = 100_000


class Unreachable(Exception):
    """The site gave no answer. That says nothing of its history."""


class Refusal(Unreachable):
    """The site answered, but not with what was asked for."""


def site_of(url: str) -> str:
    """The site's address, given that or the address of its log."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(url)
    path = parts.path.rstrip("/")
    for ending in ("/checkpoint", "/log", "/api/v1"):
        path = path.removesuffix(ending)
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def fetch(url: str) -> str:
    try:
        with urlopen(url, timeout=30) as response:
            return str(response.read(MAX_BYTES).decode(errors="replace"))
    except HTTPError as error:
        with error:
            kind = Refusal if error.code < 500 and error.code != 429 else Unreachable
            raise kind(f"{url} answered {error.code}.") from None
    except (OSError, HTTPException, ValueError) as error:
        raise Unreachable(f"{url} did not answer: {getattr(error, 'reason', error)}.") from None


def consistency_proof(site: str, old: int, new: int) -> list[bytes]:
    text = fetch(f"{site}/api/v1/log/consistency/?old={old}&new={new}")
    try:
        return [notes.decode(item) for item in json.loads(text)["proof"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refusal("Its answer is no proof.") from None
