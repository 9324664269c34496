"""The jobs that mask stored reports again, and mail reporters their news."""

from core.jobs.queue import job
from core.models import Event
from incidents.reports import remasking, updates


@job("mend_masking", queue="settling")
def mend_masking(key: str) -> None:
    remasking.mend_next(after=int(key or 0))


@job("update_reporters", on=updates.is_news, key=lambda event: event.pk)
def update_reporters(event: str) -> None:
    updates.tell_reporters(Event.objects.get(pk=event))
