"""The job that watches legal clocks."""

from datetime import timedelta

from core.jobs.queue import job
from monitoring.deadlines import reminders


@job("watch_clocks", every=timedelta(minutes=5))
def watch_clocks(key: str) -> None:
    reminders.watch()
