"""Running jobs inside the web process, where there are no Celery workers."""

import logging
import threading

from django.db import close_old_connections

from core.jobs import QUEUES, runner
from core.jobs.queue import owed

logger = logging.getLogger(__name__)

POLL_SECONDS = 1


def start() -> None:
    """Start one thread for each queue."""
    alarms = {name: threading.Event() for name in QUEUES}
    owed.connect(lambda queue, **kwargs: alarms[queue].set(), weak=False)
    for name, alarm in alarms.items():
        threading.Thread(target=_work, args=(name, alarm), name=name, daemon=True).start()


def _work(name: str, alarm: threading.Event) -> None:
    while True:
        alarm.clear()
        try:
            if name == "default":
                runner.sweep()
            while runner.run_next([name]):
                pass
        except Exception:
            logger.exception("The %s queue could not be read. Trying again.", name)
        close_old_connections()
        alarm.wait(POLL_SECONDS)
