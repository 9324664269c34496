"""The events of running the site."""

from core.log.kinds import EventKind

JOBS_RETRIED = EventKind("jobs.retried")
