"""The Celery app. A message only says "look at this queue": the job table holds what is owed."""

import os
from typing import Any

from celery import Celery, signals
from kombu import Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "harmtrace.settings")

from core.jobs import QUEUES

SWEEP_SECONDS = 2
TIME_LIMIT = 3000  # seconds; under Redis's visibility timeout of an hour

app = Celery("harmtrace", broker=os.environ.get("REDIS_URL"))
app.conf.update(
    task_queues=[Queue(name, routing_key=name) for name in QUEUES],
    task_default_queue="default",
    task_ignore_result=True,
    task_time_limit=TIME_LIMIT,
    task_publish_retry=False,  # a dead broker must not hold up a request
    broker_transport_options={"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_concurrency=1,
    worker_prefetch_multiplier=1,
    beat_schedule={
        "sweep": {
            "task": "harmtrace.sweep",
            "schedule": SWEEP_SECONDS,
            "options": {"expires": 5 * SWEEP_SECONDS},
        }
    },
)


def wake(queue: str) -> None:
    work.apply_async([queue], queue=queue)


@app.task(name="harmtrace.work")
def work(queue: str) -> None:
    """Run one job, so that a worker of several queues takes them in turn."""
    from core.jobs import runner

    if runner.run_next([queue]):
        sweep()


@app.task(name="harmtrace.sweep")
def sweep() -> None:
    from core.jobs import runner

    runner.sweep()
    for queue in QUEUES:
        if runner.due([queue]).exists():
            wake(queue)


@signals.celeryd_init.connect
def use_one_thread(**kwargs: Any) -> None:
    """Workers are added one to a core, and would slow each other down with more threads."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@signals.worker_ready.connect
def resume(**kwargs: Any) -> None:
    """A restart is how a broken setting gets mended, so jobs that failed are tried at once."""
    from django.db import connection

    from core.jobs import runner

    runner.hurry(runner.troubled())
    sweep()
    connection.close()
