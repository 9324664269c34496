"""The first job for new reports: finding their releases, masking, assessing and embedding them."""

from core.jobs.queue import job
from incidents.choices import Severity
from incidents.models import Report
from incidents.reports import backlog
from incidents.routing import attribution


@job("embed", queue="grouping")
def embed(block: str) -> None:
    from incidents.assessment import assessing, listing, names
    from incidents.grouping import encoding
    from incidents.labelling import learning

    first = int(block) * backlog.BLOCK
    attribution.attribute_arrivals(first, first + backlog.BLOCK - 1)
    unassessed = backlog.in_block(backlog.unassessed(), int(block))
    try:  # a report that the reader fails on holds up no other
        names.mask(backlog.in_block(Report.objects.all(), int(block)))
    finally:
        try:
            assessing.assess(unassessed)
        finally:
            # One with a vector is from before an upgrade, and is told of with the rest.
            rated = unassessed.filter(severity=Severity.CRITICAL, embedding=None)
            for pk in rated.values_list("pk", flat=True):
                listing.take_rating(pk)
            with learning.applied_to_block(int(block)):
                encoding.embed_block(int(block))


@job("catch_up", queue="grouping")
def catch_up(before: str) -> None:
    backlog.owe_next_block(int(before) if before else None)
