"""Serving the site with Granian."""

import os
import socket

from django.conf import settings
from django.db import connections
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from core.errors import Refused
from harmtrace import wsgi

THREADS = 16


def check_port(host: str, port: int) -> None:
    """Refuse a port that is in use.

    Granian would share a port that another site holds, and answer half of its requests.
    """
    try:
        socket.create_server((host, port)).close()
    except (OSError, OverflowError) as error:
        raise Refused(f"Cannot listen on {host}:{port}: {error}. Try another --port.") from None


def use_port(port: int) -> None:
    """Make links in mail lead here, unless the site has an address of its own."""
    if not os.environ.get("HARMTRACE_URL"):
        settings.SITE_URL = os.environ["HARMTRACE_URL"] = f"http://127.0.0.1:{port}"


def serve(host: str, port: int, workers: int = 1) -> None:
    connections.close_all()  # a connection cannot be shared across a fork
    Granian(
        "harmtrace",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=workers,
        blocking_threads=THREADS,
        websockets=False,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {"_granian": {"handlers": [], "propagate": True}}},
        workers_kill_timeout=5,
        respawn_failed_workers=True,
    ).serve(target_loader=wsgi.load, wrap_loader=False)
