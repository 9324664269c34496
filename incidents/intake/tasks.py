"""The first job for new reports: finding their releases, assessing and embedding them."""

from core.jobs.queue import job
from incidents.reports import backlog
from incidents.routing import attribution


@job("embed", queue="grouping")
def embed(block: str) -> None:
    from incidents.assessment import assessing
    from incidents.grouping import encoding
    from incidents.labelling import learning

    first = int(block) * backlog.BLOCK
    attribution.attribute_arrivals(first, first + backlog.BLOCK - 1)
    try:
        assessing.assess(backlog.in_block(backlog.unassessed(), int(block)))
    finally:  # a report that the reader fails on holds up no other
        with learning.applied_to_block(int(block)):
            encoding.embed_block(int(block))
