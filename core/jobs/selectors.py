"""What the operator sees of the job table."""

from dataclasses import dataclass

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from core.actors import Actor
from core.jobs import QUEUES, runner
from core.jobs.queue import kinds
from core.models import Job


@dataclass
class Load:
    """One queue's jobs. Jobs of the same kind and key count once, since they run once."""

    due: int = 0
    running: int = 0
    retrying: int = 0
    failed: int = 0
    oldest_seconds: float = 0  # for which a due job has waited


def loads(viewer: Actor) -> dict[str, Load]:
    viewer.require_operator()
    now = timezone.now()
    is_due = Q(state=runner.PENDING, run_after__lte=now)
    states = {
        "due": is_due,
        "running": Q(state=runner.RUNNING),
        "retrying": Q(state=runner.PENDING) & ~Q(error=""),
        "failed": Q(state=runner.FAILED),
    }
    by_kind = Job.objects.filter(kind__in=list(kinds)).values("kind")
    counts = {name: Count("key", distinct=True, filter=which) for name, which in states.items()}
    found = {name: Load() for name in QUEUES}
    for row in by_kind.annotate(since=Min("run_after", filter=is_due), **counts):
        load = found[kinds[row["kind"]].queue]
        for name in states:
            setattr(load, name, getattr(load, name) + row[name])
        waited = (now - (row["since"] or now)).total_seconds()
        load.oldest_seconds = max(load.oldest_seconds, waited)
    return found


def failing(viewer: Actor) -> QuerySet[Job]:
    """The jobs whose last attempt failed. Those that gave up come first."""
    viewer.require_operator()
    return runner.troubled().order_by("state", "pk")
