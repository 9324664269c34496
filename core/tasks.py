"""The jobs of this app."""

from datetime import timedelta

import core.imports.tasks  # noqa: F401
from core import mail, rates
from core.db import cache
from core.jobs.queue import job
from core.log import tree
from core.models import Unsealed
from core.web import submissions
from core.webhooks import delivery


@job("seal", when=lambda: Unsealed.objects.exists())
def seal(key: str) -> None:
    tree.seal()


@job("mail", queue="outbound", attempts=100)
def send_mail(key: str) -> None:
    mail.deliver(int(key))


@job("webhook", queue="outbound")
def call_webhook(webhook: str) -> None:
    delivery.deliver_next(int(webhook))


@job("prune_deliveries", every=timedelta(hours=6))
def prune_deliveries(key: str) -> None:
    delivery.prune()


@job("forget_clients", every=timedelta(minutes=10))
def forget_clients(key: str) -> None:
    rates.forget_expired()
    cache.forget_expired()  # which holds the limits on signing in
    submissions.forget_expired()
