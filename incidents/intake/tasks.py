"""The first job for new reports: finding their releases, and embedding their text."""

from core.jobs.queue import job
from incidents.reports import backlog
from incidents.routing import attribution


@job("embed", queue="grouping")
def embed(block: str) -> None:
    from incidents.grouping import encoding

    first = int(block) * backlog.BLOCK
    attribution.attribute_arrivals(first, first + backlog.BLOCK - 1)
    encoding.embed_block(int(block))
