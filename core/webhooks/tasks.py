"""The jobs that deliver webhooks, and forget old deliveries."""

from datetime import timedelta

from core.jobs.queue import job
from core.webhooks import delivery


@job("webhook", queue="outbound")
def call_webhook(webhook: str) -> None:
    delivery.deliver_next(int(webhook))


@job("prune_deliveries", every=timedelta(hours=6))
def prune_deliveries(key: str) -> None:
    delivery.prune()
