"""The Celery app. A message only says "look at this queue": the job table holds what is owed."""

import logging
import os
import ssl
import sys
import time
from typing import Any

from celery import Celery, signals
from django.core.management.base import BaseCommand, SystemCheckError
from kombu import Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "harmtrace.settings")

from core.errors import Refused
from core.jobs import QUEUES
from core.jobs.waking import Coalescer

SWEEP_SECONDS = 2
TURN_SECONDS = 1  # after which a worker starts no further job of one queue, and looks at the next
TIME_LIMIT = 3000  # seconds; under Redis's visibility timeout of an hour

app = Celery("harmtrace", broker=os.environ.get("REDIS_URL"))
app.conf.update(
    task_queues=[Queue(name, routing_key=name) for name in QUEUES],
    task_default_queue="default",
    task_ignore_result=True,
    task_time_limit=TIME_LIMIT,
    task_acks_late=True,  # or a busy worker reserves a message that an idle one could take
    task_publish_retry=False,
    broker_transport_options={"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_concurrency=1,
    worker_prefetch_multiplier=1,
    worker_cancel_long_running_tasks_on_connection_loss=False,  # a job needs no broker to end
    beat_scheduler="celery.beat:Scheduler",  # it keeps no file
    beat_schedule={
        "sweep": {
            "task": "harmtrace.sweep",
            "schedule": SWEEP_SECONDS,
            "options": {"expires": 5 * SWEEP_SECONDS},
        }
    },
)
if os.environ.get("REDIS_URL", "").startswith("rediss:"):  # Kombu would check no certificate
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


def publish(queue: str) -> None:
    """Have a worker look at the queue. A message that still waits in Redis will see to that."""
    with app.producer_or_acquire() as producer:
        if not producer.channel.client.llen(queue):
            work.apply_async([queue], queue=queue, producer=producer)


wake = Coalescer(publish)


@app.task(name="harmtrace.work")
def work(queue: str) -> None:
    """Give one queue its turn."""
    from core.jobs import runner

    if runner.due([queue])[1:].exists():
        wake(queue)  # there is enough for another worker
    ends = time.monotonic() + TURN_SECONDS
    while runner.run_next([queue]):
        if time.monotonic() > ends:
            wake(queue)
            return


@app.task(name="harmtrace.sweep")
def sweep() -> None:
    """Beat sends this to `default`, where it may stand in for a message: so it does that work."""
    _wake_for_all_that_is_due()
    work("default")


def _wake_for_all_that_is_due() -> None:
    from core.jobs import runner

    runner.sweep()
    for queue in QUEUES:
        if runner.due([queue]).exists():
            wake(queue)


@signals.setup_logging.connect
def keep_the_sites_logging(loglevel: int, **kwargs: Any) -> None:
    """Celery's own handlers would print exceptions' messages, which can quote a report."""
    logging.getLogger("celery").setLevel(loglevel)


@signals.celeryd_init.connect
def use_one_thread(**kwargs: Any) -> None:
    """Workers are added one to a core, and would slow each other down with more threads."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@signals.celeryd_init.connect
def refuse_to_start_unsafely(**kwargs: Any) -> None:
    """Celery runs Django's checks too, but ignores what they find."""
    from harmtrace import safety

    try:
        safety.require()
        BaseCommand().check(tags=["extensions"])
    except (Refused, SystemCheckError) as error:
        sys.exit(str(error))  # Celery would log any other exception, and go on


@signals.worker_ready.connect
def resume(**kwargs: Any) -> None:
    """A restart is how a broken setting gets mended, so jobs that failed are tried at once."""
    from django.db import connection

    from core.jobs import runner

    runner.hurry(runner.troubled())
    _wake_for_all_that_is_due()
    connection.close()
