"""Passing on wake-up calls from a thread of their own, so that no request waits for a broker."""

import atexit
import logging
import os
import threading
import time
from collections.abc import Callable

logger = logging.getLogger(__name__)

PAUSE = 0.05  # seconds, during which further calls gather


class Coalescer:
    """Call `send(queue)` soon after each call. Calls that come close together share one."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._reset()
        os.register_at_fork(after_in_child=self._reset)  # a child has none of its parent's threads
        atexit.register(self.flush)

    def _reset(self) -> None:
        self._owed: set[str] = set()
        self._called = threading.Event()
        self._started, self._sending = threading.Lock(), threading.Lock()
        self._is_failing = False

    def __call__(self, queue: str, **kwargs: object) -> None:
        self._owed.add(queue)
        self._called.set()
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._run, name="waking", daemon=True).start()

    def _run(self) -> None:
        while self._called.wait():
            self._called.clear()
            self.flush()
            time.sleep(PAUSE)

    def flush(self) -> None:
        """Send what is owed. What cannot be sent is dropped: the sweep finds its job."""
        with self._sending:
            for queue in list(self._owed):
                self._owed.discard(queue)  # first, so that a call during the send is owed anew
                try:
                    self._send(queue)
                except Exception as error:
                    if not self._is_failing:
                        logger.warning("Could not wake a worker (%s). Jobs wait.", error)
                    self._is_failing = True
                else:
                    self._is_failing = False
