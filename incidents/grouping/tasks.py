"""The jobs of grouping. They import scikit-learn late, after a worker has forked."""

from contextlib import suppress
from datetime import timedelta

from core.jobs.queue import job
from incidents.fixes import verdicts
from incidents.reports import backlog


@job("warm_up", queue="grouping", attempts=1)
def warm_up(key: str) -> None:
    """Load the encoder before the first report needs it. A fault is left for `embed` to report."""
    from incidents.grouping import encoding

    with suppress(OSError, ValueError):
        encoding.reference()
        encoding.encoder()


@job("group", queue="grouping")
def group(deployment: str) -> None:
    from incidents.grouping import assigning, describing

    assigning.place_arrivals(int(deployment))
    describing.describe_outdated(int(deployment))


@job("settle", queue="settling")
def settle(deployment: str) -> None:
    from incidents.grouping import assigning

    assigning.settle(int(deployment))


@job("patterns", queue="settling")
def patterns(key: str) -> None:
    from incidents.grouping import patterns

    patterns.find_patterns()


@job("suggest_domains", queue="settling")
def suggest_domains(key: str) -> None:
    """Does nothing. A site of 0.1.0 may still hold jobs of this name."""


@job("mend_readings", queue="settling")
def mend_readings(key: str) -> None:
    backlog.owe_all()


@job("hourly", every=timedelta(hours=1))
def hourly(key: str) -> None:
    verdicts.lapse_unverified()
    # An encoder can be down for longer than a job's attempts last.
    backlog.owe_all()
    for deployment_id in backlog.unsettled():
        settle.enqueue(deployment_id)
