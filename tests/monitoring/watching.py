"""Scenes for the tests of signals: reports on past days, and the scheduled jobs."""

from datetime import timedelta
from itertools import count

from core import clock
from core.actors import COMMAND, Actor
from core.files.tables import Row
from core.jobs import runner
from core.models import Job
from core.rights import Right
from incidents.intake import imports
from monitoring.models.signals import Signal
from monitoring.signals import usage
from monitoring.signals.tasks import WATCHES
from supplychain.duties.services import enter_base_rates
from tests import build

_numbers = count(1)


def day(days_ago):
    return clock.today() - timedelta(days=days_ago)


def listed(days_ago=150, **names):
    with build.days_ago(days_ago):
        return build.deployment(**names)


def server_of(deployment):
    """The actor of a key that relays reports."""
    return Actor("key:1", rights={deployment.deployer_id: frozenset([Right.INTAKE])})


def file(deployment, days_ago, text=None, *, dated=True, **fields):
    """A report on each of these days, of harm on that day."""
    reports = []
    for ago in days_ago:
        with build.days_ago(ago):
            said = text and text.format(next(_numbers))
            when = {"occurred_on": clock.today()} if dated else {}
            reports.append(build.report(deployment, said, **when | fields))
    return reports


def import_rows(deployment, dates):
    rows = [
        Row(line, dict.fromkeys(("id", "version", "summary"), "") | text, {"date": date})
        for line, date in enumerate(dates)
        for text in [{"text": f"An imported complaint, number {next(_numbers)}"}]
    ]
    tally = imports.import_reports(
        actor=COMMAND, deployment=deployment, rows=rows, on_rejected=print
    )
    assert tally.added == len(rows)


def send_usage(deployment, by_days_ago):
    days = [(day(ago), used) for ago, used in by_days_ago.items()]
    usage.record_usage(actor=COMMAND, deployment=deployment, days=days)


def set_base_rates(actor, deployment, shares):
    enter_base_rates(actor=actor, deployment=deployment, shares=shares, basis="A survey.")


def watch(kind):
    """Let the schedule come round, and give the signals of this kind, oldest first."""
    runner.sweep()
    assert runner.hurry(Job.objects.filter(kind__in=[watch.name for watch in WATCHES])) >= 4
    build.run_jobs()
    assert not runner.troubled().exists(), list(runner.troubled().values_list("error"))
    return list(Signal.objects.filter(kind=kind).order_by("pk"))
