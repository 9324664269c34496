"""One POST to a vetted address."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from core import http
from core.webhooks import guard

TIMEOUT = 15.0  # seconds, for the whole exchange


def post(url: str, body: bytes, headers: Mapping[str, str]) -> tuple[int, str]:
    """The answer's status and its Retry-After. Its body is never read."""
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    addresses = guard.resolve(parts.hostname or "", port)
    answer = http.post(url, body, headers, seconds=TIMEOUT, addresses=addresses)
    return answer.status, answer.headers.get("Retry-After", "")
