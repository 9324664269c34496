"""The jobs that rate what reporters add, and free the work of those who left a team."""

from datetime import timedelta

from core.accounts.events import MEMBER_REMOVED, MEMBER_SET
from core.jobs.queue import job
from incidents.assessment.events import SAFETY_HANDED_OVER
from incidents.grouping import added_details
from incidents.safety.events import SAFETY_JUDGED
from incidents.triage import unassigning, upgrade_repairs
from incidents.triage.events import CORRECTION_UNDONE, REPORT_ADDED_TO


@job("rate_details", queue="grouping", on=[REPORT_ADDED_TO], key=lambda event: event.data["report"])
def rate_details(report: str) -> None:
    added_details.rate_details(int(report))


@job("take_up_danger", on=[SAFETY_JUDGED], key=lambda event: event.data["report"])
def take_up_danger(report: str) -> None:
    added_details.take_up_danger(int(report))


@job("find_unrated_details", every=timedelta(hours=1))
def find_unrated_details(key: str) -> None:
    """Queue again what is unrated: an encoder can be down for longer than a job's attempts."""
    for pk in added_details.unrated().order_by().values_list("report", flat=True).distinct():
        rate_details.enqueue(pk)


@job("mend_decisions")
def mend_decisions(key: str) -> None:
    upgrade_repairs.mend_all()
    find_unrated_details.enqueue()


# An undo can bring back the assignee that an incident had before a merge.
@job("give_back_work", on=[MEMBER_REMOVED, MEMBER_SET, CORRECTION_UNDONE, SAFETY_HANDED_OVER])
def give_back_work(key: str) -> None:
    unassigning.give_back_work()


mend_assignments = job("mend_assignments")(give_back_work.handler)
