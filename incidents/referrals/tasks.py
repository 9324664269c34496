"""The jobs that follow providers' fixes, and remind providers to answer."""

from datetime import timedelta

from core.jobs.queue import job
from incidents.referrals import services, upstream
from incidents.referrals.events import UPSTREAM_FIX_ANNOUNCED, UPSTREAM_FIX_AWAITED
from supplychain.lineage.events import (
    LINEAGE_ADDED,
    LINK_REMOVED,
    RELEASE_AMENDED,
    RELEASE_CORRECTED,
    RELEASE_RECORDED,
)
from supplychain.registry.events import DEPLOYMENT_DESCRIBED


@job(
    "follow_upstream",
    every=timedelta(minutes=30),  # a future release goes live with no event
    on=[
        UPSTREAM_FIX_ANNOUNCED,
        UPSTREAM_FIX_AWAITED,
        RELEASE_RECORDED,
        RELEASE_CORRECTED,
        RELEASE_AMENDED,
        DEPLOYMENT_DESCRIBED,
        LINEAGE_ADDED,
        LINK_REMOVED,
    ],
)
def follow_upstream(key: str) -> None:
    upstream.follow_all()


@job("remind_providers", every=timedelta(hours=1))
def remind_providers(key: str) -> None:
    services.remind_overdue()
