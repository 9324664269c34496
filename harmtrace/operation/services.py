"""What the operator does to the job table."""

from collections.abc import Collection
from functools import partial

from django.db import transaction

from core.actors import Actor
from core.jobs import QUEUES, queue, runner
from core.log import events
from harmtrace.operation.events import JOBS_RETRIED


@transaction.atomic
def retry(*, actor: Actor, ids: Collection[int] | None = None) -> int:
    """Give these failing jobs, or all, fresh attempts now. Gives how many there were."""
    actor.require_operator()
    jobs = runner.troubled() if ids is None else runner.troubled().filter(pk__in=ids)
    if count := runner.hurry(jobs):
        events.record(actor, JOBS_RETRIED, data={"count": count})
        for name in QUEUES:
            transaction.on_commit(partial(queue.wake, name), robust=True)
    return count
