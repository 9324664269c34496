"""The jobs that alert trust teams."""

from datetime import timedelta

from core.jobs.queue import job
from core.models import Event
from incidents.alerts import digest, safety
from incidents.alerts import services as alerts
from incidents.assessment.events import SAFETY_LISTED


@job("announce_new", every=timedelta(minutes=5), on=alerts.STIRRING)
def announce_new(key: str) -> None:
    """Tell teams of new and grave incidents. Also scheduled: gravity can rise with no event."""
    alerts.announce_new()


@job("announce_listed", every=timedelta(minutes=5), on=[SAFETY_LISTED])
def announce_listed(key: str) -> None:
    safety.announce()
    if safety.untold().exists():
        announce_listed.enqueue(delay=safety.QUIET)


@job("announce_state", on=alerts.changes_state, key=lambda event: event.pk)
def announce_state(event: str) -> None:
    alerts.announce_state(Event.objects.get(pk=event))


@job("digest", every=timedelta(minutes=15))
def send_digest(key: str) -> None:
    digest.send_if_due()
