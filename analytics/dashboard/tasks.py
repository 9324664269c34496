"""The job that refreshes a large dashboard."""

from analytics.dashboard import snapshots
from core.jobs.queue import job


@job("count_dashboard", queue="settling")
def count_dashboard(key: str) -> None:
    snapshots.count_again(key)
