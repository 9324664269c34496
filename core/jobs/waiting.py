"""Lets a command wait for jobs to finish, and run them itself if no worker does."""

import time
from collections.abc import Callable

from django.conf import settings
from django.db.models import Max, Q

from core.errors import Refused
from core.jobs import queue, runner
from core.models import Job

MAX_UNCLAIMED = 5  # seconds that due work may lie unclaimed before the command does it itself
PAUSE = 0.3


def finish(which: Q, tick: Callable[[], None] = lambda: None) -> None:
    """Return once the matching jobs that are owed now are done. Raise if they keep failing."""
    newest = Job.objects.filter(which).aggregate(pk=Max("pk"))["pk"] or 0
    owed = Job.objects.filter(which, pk__lte=newest)
    queues = {queue.kinds[kind].queue for kind in owed.values_list("kind", flat=True)}
    runner.hurry(owed)
    for name in queues:
        queue.wake(name)
    last_claim = time.monotonic()
    # A newer duplicate that took one of them over counts too, for as long as it runs.
    jobs = owed | Job.objects.filter(which, state=Job.State.RUNNING)
    # In one query, or a job that ended between two would look like one that failed.
    while left := list(jobs.values_list("state", "error").distinct()):
        if all(error and state != Job.State.RUNNING for state, error in left):
            raise Refused(left[0][1])
        runner.sweep()
        if Job.objects.filter(state=Job.State.RUNNING).exists():
            last_claim = time.monotonic()
        is_alone = not settings.REDIS_URL or time.monotonic() - last_claim > MAX_UNCLAIMED
        if not (is_alone and runner.run_next(queues)):
            time.sleep(PAUSE)
        tick()
