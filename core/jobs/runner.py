"""Claiming, running and retrying jobs. Threads, Celery workers and commands all come here."""

import logging
import secrets
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, DataError, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from core.jobs import QUEUES
from core.jobs.queue import kinds
from core.models import Job

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
MAX_PAUSE = 300  # seconds between attempts
PENDING, RUNNING, FAILED = Job.State.PENDING, Job.State.RUNNING, Job.State.FAILED


def due(queues: Collection[str] = QUEUES) -> QuerySet[Job]:
    names = [kind.name for kind in kinds.values() if kind.queue in queues]
    busy = Job.objects.filter(state=RUNNING).values("lane")
    waiting = Job.objects.filter(state=PENDING, run_after__lte=timezone.now(), kind__in=names)
    return waiting.exclude(lane__in=busy).order_by("run_after", "pk")


def run_next(queues: Collection[str] = QUEUES) -> bool:
    """Run one due job. False if there was none."""
    job = _claim(queues)
    if job is None:
        return False
    held = Job.objects.filter(pk=job.pk, lease=job.lease, state=RUNNING)
    about = {"job": job.kind, "key": job.key, "attempt": job.attempts}
    started = time.monotonic()
    try:
        with _renewing(held):
            kinds[job.kind].handler(job.key)
    except Exception as error:
        logger.exception("A job failed.", extra={"facts": about})
        _release(held, job, _cause(error))
    except BaseException:
        held.update(state=PENDING, attempts=F("attempts") - 1)  # stopped, through no fault of its
        raise
    else:
        held.delete()
        seconds = round(time.monotonic() - started, 3)
        logger.info("A job is done.", extra={"facts": about | {"seconds": seconds}})
    return True


def drain(queues: Collection[str] = QUEUES) -> None:
    """Run jobs until none is due."""
    while True:
        sweep()
        if not run_next(queues):
            return
        while run_next(queues):
            pass


def sweep() -> None:
    """Take back the jobs of workers that died, and owe the jobs that run on a schedule."""
    expired = Job.objects.filter(state=RUNNING, lease_until__lt=timezone.now())
    for job in expired.filter(kind__in=list(kinds)):
        _release(expired.filter(pk=job.pk), job, "Its worker stopped before it was done.")
    scheduled = [kind for kind in kinds.values() if kind.every or kind.when]
    live = Job.objects.filter(kind__in=[kind.name for kind in scheduled], key="")
    owed = set(live.exclude(state=FAILED).values_list("kind", flat=True))
    for kind in scheduled:
        if kind.name not in owed and (kind.when is None or kind.when()):
            kind.enqueue(delay=kind.every or timedelta())


def hurry(jobs: QuerySet[Job]) -> int:
    """Make these jobs due now, with fresh attempts."""
    waiting = jobs.exclude(state=RUNNING)
    return waiting.update(state=PENDING, attempts=0, error="", run_after=timezone.now())


def troubled() -> QuerySet[Job]:
    return Job.objects.exclude(error="")


def _claim(queues: Collection[str]) -> Job | None:
    while job := due(queues).first():
        job.lease = secrets.token_hex(16)
        job.attempts += 1
        try:
            with transaction.atomic():
                if Job.objects.filter(pk=job.pk, state=PENDING).update(
                    state=RUNNING,
                    lease=job.lease,
                    lease_until=timezone.now() + LEASE,
                    attempts=job.attempts,
                ):
                    # Its duplicates are committed, so this run sees the changes behind them.
                    duplicates = Job.objects.filter(kind=job.kind, key=job.key).exclude(
                        state=RUNNING
                    )
                    free = duplicates.select_for_update(skip_locked=True).values("pk")
                    Job.objects.filter(pk__in=free).delete()
                    return job
        except IntegrityError:
            continue  # another worker has just taken the lane
    return None


def _cause(error: Exception) -> str:
    """What the operator is told, in characters that either database stores."""
    if isinstance(error, IntegrityError | DataError):  # their messages quote the row
        return f"The database refused a row ({type(error.__cause__ or error).__name__})."
    said = f"{type(error).__name__}: {error}".replace("\0", "")
    return said.encode(errors="replace").decode()


def _release(held: QuerySet[Job], job: Job, error: str) -> None:
    pause = timedelta(seconds=min(2**job.attempts, MAX_PAUSE))
    held.update(
        state=FAILED if job.attempts >= kinds[job.kind].attempts else PENDING,
        run_after=timezone.now() + pause,
        error=error[:300],
    )


@contextmanager
def _renewing(held: QuerySet[Job]) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 3):
            with suppress(DatabaseError):  # the next renewal is still in time
                held.update(lease_until=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
