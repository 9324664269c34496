"""One POST to a vetted address: no proxy, no redirect, and a limit on the whole exchange."""

import socket
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

from core.webhooks import guard

TIMEOUT = 15.0  # seconds


def post(url: str, body: bytes, headers: Mapping[str, str]) -> tuple[int, str]:
    """The answer's status and its Retry-After. Its body is never read."""
    parts, deadline = urlsplit(url), time.monotonic() + TIMEOUT
    host, is_secure = parts.hostname or "", parts.scheme == "https"
    port = parts.port or (443 if is_secure else 80)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    with closing(HTTPConnection(host, port)) as connection:
        connection.sock = _connect(guard.resolve(host, port), port, deadline)
        # A socket's timeout starts again with each byte, so a trickle would outlast it.
        with connection.sock.dup() as line:
            alarm = threading.Timer(deadline - time.monotonic(), _hang_up, [line])
            alarm.start()
            try:
                if is_secure:
                    tls = ssl.create_default_context()
                    connection.sock = tls.wrap_socket(connection.sock, server_hostname=host)
                connection.request("POST", target, body, {"Host": parts.netloc, **headers})
                with connection.getresponse() as response:
                    return response.status, response.headers.get("Retry-After", "")
            finally:
                alarm.cancel()
                if time.monotonic() >= deadline:
                    raise TimeoutError


def _connect(addresses: list[str], port: int, deadline: float) -> socket.socket:
    """The first address that answers. Each gets its share of the time that is left."""
    error: OSError = TimeoutError()
    for tried, address in enumerate(addresses):
        if (left := deadline - time.monotonic()) <= 0:
            break
        try:
            connected = socket.create_connection((address, port), left / (len(addresses) - tried))
        except OSError as failure:
            error = failure
        else:
            connected.settimeout(left)
            return connected
    raise error


def _hang_up(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
