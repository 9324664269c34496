"""The jobs of this app."""

from datetime import timedelta

from core import mail, rates
from core.jobs.queue import job
from core.log import tree
from core.models import Unsealed


@job("seal", when=lambda: Unsealed.objects.exists())
def seal(key: str) -> None:
    tree.seal()


@job("mail", queue="outbound", attempts=100)
def send_mail(key: str) -> None:
    mail.deliver(int(key))


@job("forget_clients", every=timedelta(minutes=10))
def forget_clients(key: str) -> None:
    rates.forget_expired()
