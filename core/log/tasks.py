"""The job that adds new events to the signed tree."""

from core.jobs.queue import job
from core.log import tree
from core.models import Unsealed


@job("seal", when=lambda: Unsealed.objects.exists())
def seal(key: str) -> None:
    tree.seal()
