"""The jobs of this topic."""

from datetime import timedelta

from core.erasure import may_quote
from core.jobs.queue import job, subscribe
from incidents.grouping import added_details
from incidents.models.dialogue import FormerText
from incidents.triage import mending


@job("rate_details", queue="grouping")
def rate_details(report: str) -> None:
    added_details.rate_details(int(report))


@job("find_unrated_details", every=timedelta(hours=1))
def find_unrated_details(key: str) -> None:
    """An encoder can be down for longer than a job's attempts last."""
    for pk in added_details.unrated().order_by().values_list("report", flat=True).distinct():
        rate_details.enqueue(pk)


@job("mend_decisions")
def mend_decisions(key: str) -> None:
    mending.mend_all()
    find_unrated_details.enqueue()


subscribe("report.added_to", rate_details, lambda event: event.data["report"])
may_quote(FormerText, "text", deployment="deployment")
