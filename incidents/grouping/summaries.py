"""Having the operator's language model write the summaries that are missing."""

from django.conf import settings
from django.db import transaction
from django.db.models import F

from core.actors import SYSTEM
from core.errors import Conflict
from core.jobs import queue
from core.log import events
from incidents.engine.text.summariser import UnusableSummary, summarise
from incidents.grouping.events import REPORT_SUMMARISED
from incidents.models import Report
from incidents.reports import masking
from incidents.reports.backlog import owe_embedding, unsummarised
from incidents.reports.locking import fresh_report


def summarise_next() -> None:
    """Have the language model summarise the next report.

    One report a job. Those that the model has failed on go last, and so block no other.
    """
    report = unsummarised().order_by("summary_attempts", "-pk").first()
    if report is None:
        return
    row = Report.objects.filter(pk=report.pk)
    row.update(summary_attempts=F("summary_attempts") + 1)
    try:
        summary = summarise(
            report.masked.text,
            base_url=settings.LLM_URL,
            model=settings.LLM_MODEL,
            api_key=settings.LLM_KEY,
            timeout=settings.LLM_SECONDS,
        )
        _store(report.pk, masking.mask_added(report, summary))
    except (UnusableSummary, Conflict):  # babble, or the report was erased meanwhile
        row.update(summary_attempts=None)
    queue.enqueue("summarise")


@transaction.atomic
def _store(report_id: int, summary: str) -> None:
    report = fresh_report(report_id)
    report.summary = report.masked_summary = summary
    report.summary_source = Report.SummarySource.MODEL
    events.save(SYSTEM, REPORT_SUMMARISED, report, "summary")
    owe_embedding([report.pk])
