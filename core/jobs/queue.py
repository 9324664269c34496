"""Declaring kinds of job, and recording that one is owed."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, partial
from typing import Any

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from core.db.inserts import insert
from core.extensions import ByName, members
from core.models import Event, Job

Handler = Callable[[str], None]


@dataclass(frozen=True)
class JobKind:
    """A kind of job. Its handler may run twice, though never at once for one key."""

    name: str
    handler: Handler
    queue: str = "default"
    attempts: int = 12
    every: timedelta | None = None  # the sweep starts it this often,
    when: Callable[[], bool] | None = None  # or whenever this holds
    on: Container[str] | Callable[[str], bool] = ()  # each event of these kinds starts it,
    key: Callable[[Event], object] = lambda event: ""  # with this key

    def enqueue(self, key: object = "", *, delay: timedelta = timedelta()) -> None:
        """Record the job in the caller's transaction.

        Duplicates are dropped when one is claimed, not here: a job that is already waiting could
        start before this transaction commits, and miss its change.
        """
        run_after = timezone.now() + delay
        insert([Job(kind=self.name, key=str(key), lane=f"{self.name}:{key}", run_after=run_after)])
        if not delay:
            transaction.on_commit(partial(wake, self.queue), robust=True)


kinds = ByName(JobKind)

owed = Signal()
"""Sent with a `queue`'s name once a job in it is committed, so that a worker looks at once."""


def job(name: str, **options: Any) -> Callable[[Handler], JobKind]:
    """Declare a kind of job, in a topic's `tasks.py`. The options are the fields of `JobKind`."""
    return lambda handler: JobKind(name, handler, **options)


def enqueue(name: str, key: object = "", *, delay: timedelta = timedelta()) -> None:
    kinds[name].enqueue(key, delay=delay)


def notify(event: Event) -> None:
    """Owe the jobs that run on this kind of event."""
    for kind in subscribers(event.kind):
        kind.enqueue(kind.key(event))


@cache
def subscribers(event_kind: str) -> list[JobKind]:
    return [
        kind
        for kind in members(JobKind)
        if (kind.on(event_kind) if callable(kind.on) else event_kind in kind.on)
    ]


def wake(queue: str) -> None:
    """Tell workers to look now. If that fails, Django logs it, and the sweep finds the job."""
    owed.send_robust(None, queue=queue)
