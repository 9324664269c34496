"""Declaring kinds of job, and recording that one is owed."""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from core.db.inserts import insert
from core.models import Event, Job

logger = logging.getLogger(__name__)

Handler = Callable[[str], None]


@dataclass(frozen=True)
class Kind:
    """A kind of job. Its handler may run twice, and does all that is owed for its key."""

    name: str
    handler: Handler
    queue: str
    lane: str  # jobs of one lane and key run one at a time
    attempts: int
    every: timedelta | None
    when: Callable[[], bool] | None

    def enqueue(self, key: object = "", *, delay: timedelta = timedelta()) -> None:
        """Record the job in the caller's transaction.

        Duplicates are dropped when one is claimed, not here: a job that is already waiting could
        start before this transaction commits, and miss its change.
        """
        run_after = timezone.now() + delay
        insert([Job(kind=self.name, key=str(key), lane=f"{self.lane}:{key}", run_after=run_after)])
        if not delay:
            transaction.on_commit(partial(wake, self.queue), robust=True)


kinds: dict[str, Kind] = {}
wakers: list[Callable[[str], None]] = []
_subscribers: dict[str, list[tuple[str, Callable[[Event], object]]]] = defaultdict(list)


def job(
    name: str,
    *,
    queue: str = "default",
    lane: str | None = None,
    attempts: int = 12,
    every: timedelta | None = None,
    when: Callable[[], bool] | None = None,
) -> Callable[[Handler], Kind]:
    """Declare a kind of job. The sweep also starts it `every` so often, or `when` that holds."""

    def register(handler: Handler) -> Kind:
        kinds[name] = Kind(name, handler, queue, lane or name, attempts, every, when)
        return kinds[name]

    return register


def enqueue(name: str, key: object = "", *, delay: timedelta = timedelta()) -> None:
    kinds[name].enqueue(key, delay=delay)


def subscribe(event_kind: str, kind: Kind, key: Callable[[Event], object] = lambda e: e.pk) -> None:
    """Owe a job for each event of a kind. This is how a higher app reacts to a lower one."""
    _subscribers[event_kind].append((kind.name, key))


def notify(event: Event) -> None:
    for name, key in _subscribers[event.kind]:
        enqueue(name, key(event))


def wake(queue: str) -> None:
    """Tell workers to look now. If that fails, the sweep finds the job."""
    for waker in wakers:
        try:
            waker(queue)
        except Exception as error:
            logger.warning("Could not wake a worker (%s). The job waits.", type(error).__name__)
