"""Prometheus metrics. All are read from the database, so any process gives the whole site's."""

from collections.abc import Iterator
from math import ceil

from django.conf import settings
from django.db.models import Min
from django.utils import timezone
from prometheus_client import CollectorRegistry
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from core.actors import SYSTEM
from core.jobs.selectors import loads
from core.models import Entry
from incidents.intake.events import REPORT_RECEIVED
from incidents.language_model import selectors as language_model
from incidents.models import Report

NEWEST = 500  # reports, so that a scrape costs the same on a site of any size
QUANTILES = (0.5, 0.95)
BY_QUEUE = {
    "due": ("queue_depth", "Jobs that are due and not yet taken."),
    "oldest_seconds": ("oldest_job_seconds", "How long the oldest due job has waited."),
    "running": ("jobs_running", "Jobs that a worker holds."),
    "retrying": ("jobs_retrying", "Jobs that failed and will be tried again."),
    "failed": ("jobs_failed", "Jobs that have used up their attempts."),
}


class Site(Collector):
    def collect(self) -> Iterator[Metric]:
        queues = loads(SYSTEM)
        for field, (name, meaning) in BY_QUEUE.items():
            gauge = GaugeMetricFamily(f"harmtrace_{name}", meaning, labels=["queue"])
            for queue, load in queues.items():
                gauge.add_metric([queue], getattr(load, field))
            yield gauge
        gauge = GaugeMetricFamily(
            "harmtrace_time_to_group_seconds",
            f"From receipt to first placing, among the newest {NEWEST} reports.",
            labels=["quantile"],
        )
        if times := sorted(_times_to_group()):
            for quantile in QUANTILES:
                gauge.add_metric([str(quantile)], times[ceil(quantile * len(times)) - 1])
        yield gauge
        if settings.LLM_URL:
            yield from _language_model()


registry = CollectorRegistry()
registry.register(Site())


def _language_model() -> Iterator[Metric]:
    status = language_model.status(SYSTEM)
    for name, meaning, value in (
        ("tokens_today", "Tokens that the language model has used today.", status.today.tokens),
        ("daily_tokens", "Its daily budget of tokens.", status.budget),
        ("failures", "Its failures in a row.", status.model.failures),
        ("reports_waiting", "Reports that it has yet to read or match.", status.waiting),
    ):
        yield GaugeMetricFamily(f"harmtrace_llm_{name}", meaning, value)


def _times_to_group() -> list[float]:
    """Measure how long reports waited to be grouped.

    A report that still waits counts with its wait so far, or a stall would not show.
    """
    newest = list(Report.objects.order_by("-pk").values_list("pk", flat=True)[:NEWEST])
    reports = Report.objects.filter(pk__in=newest, deployment__isnull=False, erased_at=None)
    reports = reports.exclude(channel=Report.Channel.IMPORTED)
    reports = reports.exclude(status=Report.Status.QUARANTINED)
    received = dict(reports.values_list("pk", "received_at"))
    placings = Entry.objects.filter(
        model=Report._meta.label_lower, record_id__in=received, digests__has_key="placement"
    ).exclude(event__kind=REPORT_RECEIVED)
    placed = dict(placings.values_list("record_id").annotate(at=Min("event__recorded_at")))
    now = timezone.now()
    return [(placed.get(pk, now) - at).total_seconds() for pk, at in received.items()]
