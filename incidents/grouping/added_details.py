"""Reading for gravity what reporters add to their reports, and taking up what was set aside."""

from collections.abc import Collection
from contextlib import suppress

from django.db import transaction
from django.db.models import Max, QuerySet

from core.actors import SYSTEM
from core.errors import Conflict
from core.jobs import queue
from core.log import events
from incidents.choices import Severity
from incidents.grouping.events import REPORT_DETAIL_RATED, REPORT_TAKEN_UP
from incidents.grouping.placement import Moves
from incidents.models import Embedding, Message, Report, ReportAssessment, SafetyEntry
from incidents.models.incidents import ReportReview
from incidents.reports import counts
from incidents.reports.locking import fresh_report


def unrated() -> QuerySet[Message]:
    return Message.objects.filter(from_reporter=True, gravity=None)


def rate_details(report_id: int) -> None:
    from incidents.assessment import assessing, names

    messages = list(unrated().filter(report=report_id))
    names.mask(Report.objects.filter(pk=report_id))
    report = Report.objects.get(pk=report_id)
    if not report.is_being_masked:  # or else more has come, with a job of its own
        _store(report_id, assessing.rate_messages(report, messages))
    assessing.assess(Report.objects.filter(pk=report_id))


@transaction.atomic
def _store(report_id: int, levels: dict[int, int]) -> None:
    try:
        report = fresh_report(report_id)
    except Conflict:  # erased meanwhile
        return
    new = [level for pk, level in levels.items() if unrated().filter(pk=pk).update(gravity=level)]
    if new:
        # It is owed a new assessment, also if this job dies, and is no old report any more.
        ReportAssessment.objects.filter(report=report).update(is_read_by_model=False, reader="")
    level = max(new, default=Severity.LOW)
    rated = ReportReview.objects.filter(report=report, severity__lt=level, added_gravity__lt=level)
    if not (rated.update(added_gravity=level) or level > report.gravity):
        return
    apply([report.pk])
    data = {"report": report.pk, "gravity": level}
    about = [report, report.incident] if report.incident else [report]
    events.record(SYSTEM, REPORT_DETAIL_RATED, about=about, data=data)
    counts.recount(filter(None, [report.incident]))
    if level >= Severity.SERIOUS:
        _take_up(report)


@transaction.atomic
def take_up_danger(report_id: int) -> None:
    """Have a report grouped that was set aside, if a person has judged it a danger."""
    with suppress(Conflict):  # erased meanwhile
        report = fresh_report(report_id)
        if report.safety_entries.filter(ended_at=None, verdict=SafetyEntry.Verdict.DANGER):
            _take_up(report)


def _take_up(report: Report) -> None:
    if report.deployment_id and report.status == Report.Status.SET_ASIDE:
        moves = Moves(report.deployment_id)
        moves.put([report.pk], None, Report.Status.WAITING)
        moves.commit(SYSTEM, REPORT_TAKEN_UP, report=report.pk)
        queue.enqueue("settle", report.deployment_id)


def apply(report_ids: Collection[int]) -> None:
    """Raise these reports' gravity to that of their gravest detail. The caller holds the lock."""
    details = Message.objects.filter(report__in=report_ids, gravity__gt=Severity.LOW).order_by()
    for pk, level in details.values_list("report").annotate(Max("gravity")):
        Report.objects.filter(pk=pk, gravity__lt=level).update(gravity=level)
        if level >= Severity.SERIOUS:
            Embedding.objects.filter(report=pk).update(says_nothing=False)
