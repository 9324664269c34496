"""What each web process loads. A spawned one imports this before Django is set up."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application


def load() -> Callable[[dict[str, Any], Any], Any]:
    site = get_wsgi_application()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if not settings.REDIS_URL:
        _run_jobs_here()

    def application(environ: Any, start_response: Any) -> Any:
        if not environ.get("CONTENT_LENGTH") and environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
            _give_length(environ)
        return site(environ, start_response)

    return application


def _give_length(environ: dict[str, Any]) -> None:
    """Set the length of a request's body where it states none.

    Django reads a body of no stated length, such as a chunked one, as empty.
    """
    from core.web.middleware import max_request_bytes

    if environ.get("CONTENT_TYPE", "").lower().startswith(("multipart/", "application/json")):
        length = max_request_bytes(environ["PATH_INFO"])  # their parsers stop at the end
    else:
        body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        environ["wsgi.input"], length = BytesIO(body), len(body)
    environ["CONTENT_LENGTH"] = str(length)


def _run_jobs_here() -> None:
    from core.jobs import queue, runner, threads
    from supplychain.registry.selectors import deployments

    runner.hurry(runner.troubled())  # a restart is how a broken setting gets mended
    if deployments().exists():
        queue.enqueue("warm_up")
    threads.start()


def _end_with_parent() -> None:
    """Make this worker exit when `serve` does, or it would keep the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
