"""The jobs of erasure and retention."""

from datetime import timedelta

from core.erasure import HoldSource
from core.extensions import members
from core.jobs.queue import job
from core.models import Job
from incidents.publishing.events import (
    INCIDENT_PUBLISHED,
    INCIDENT_UNPUBLISHED,
    PUBLICATION_ANSWERED,
)
from incidents.retention import copies, expiry, flags, ledger, services, shredding, upgrade_repairs
from incidents.retention.events import HOLD_LIFTED


@job("shred_file")
def shred_file(name: str) -> None:
    shredding.remove_file(name)


@job("find_copies", attempts=100)
def find_copies(owed: str) -> None:
    copies.search(int(owed))


@job(
    "review_flags",
    every=timedelta(minutes=10),
    on=[INCIDENT_PUBLISHED, INCIDENT_UNPUBLISHED, PUBLICATION_ANSWERED],
)
def review_flags(key: str) -> None:
    flags.review()


@job("compact", queue="settling", attempts=100)
def compact(table: str) -> None:
    shredding.compact(table)


@job("empty_log")
def empty_log(key: str) -> None:
    shredding.empty_log()


@job("list_erasures", attempts=1000)
def list_erasures(key: str) -> None:
    ledger.write()


def _ends_a_hold(kind: str) -> bool:
    return kind == HOLD_LIFTED or any(kind in source.ended_by for source in members(HoldSource))


@job("erase_requested", every=timedelta(minutes=10), on=_ends_a_hold)
def erase_requested(key: str) -> None:
    if _are_holds_whole():
        services.erase_requested()


@job("retention", every=timedelta(hours=6))
def retention(key: str) -> None:
    if _are_holds_whole():
        expiry.enforce()


def _are_holds_whole() -> bool:
    """After an upgrade, nothing is erased on schedule until the holds that were lost are back."""
    return not Job.objects.filter(kind="mend_holds").exists()


@job("mend_holds")
def mend_holds(key: str) -> None:
    upgrade_repairs.restore_holds()


@job("mend_erasures")
def mend_erasures(key: str) -> None:
    upgrade_repairs.finish_erasures()
