"""The jobs that look for signals. Each does only what is new, so a second run adds nothing."""

from datetime import timedelta

from django.db.models import Exists, OuterRef

from core import clock
from core.jobs.queue import job
from incidents.models import Report
from monitoring.signals import fixes, subgroups, surges, upstreams
from supplychain.models import Deployment


@job("watch_surges", every=timedelta(minutes=10))
def watch_surges(key: str) -> None:
    recent = Report.objects.filter(received_at__gte=clock.now() - timedelta(days=surges.NEWS))
    for deployment in Deployment.objects.filter(Exists(recent.filter(deployment=OuterRef("pk")))):
        surges.look(deployment)


@job("watch_subgroups", every=timedelta(hours=1))
def watch_subgroups(key: str) -> None:
    for deployment in Deployment.objects.filter(base_rates__isnull=False).distinct():
        subgroups.look(deployment)


@job("watch_upstream", every=timedelta(hours=1))
def watch_upstream(key: str) -> None:
    upstreams.look()


@job("watch_fixes", every=timedelta(hours=1))
def watch_fixes(key: str) -> None:
    fixes.look_at_all()


WATCHES = (watch_surges, watch_subgroups, watch_upstream, watch_fixes)
