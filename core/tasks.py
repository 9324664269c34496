"""The jobs that send mail, and forget what is kept about clients."""

from datetime import timedelta

from core import mail, rates
from core.db import cache
from core.jobs.queue import job
from core.web import submissions


@job("mail", queue="outbound", attempts=100)
def send_mail(key: str) -> None:
    mail.deliver(int(key))


@job("forget_clients", every=timedelta(minutes=10))
def forget_clients(key: str) -> None:
    rates.forget_expired()
    cache.forget_expired()  # which holds the limits on signing in
    submissions.forget_expired()
