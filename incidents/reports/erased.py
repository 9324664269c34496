"""Who erased a report, and why."""

from dataclasses import dataclass

from django.db import models

from core.actors import SYSTEM
from core.models import Entry
from incidents.models import Report
from incidents.reports.events import REPORT_ERASED


class Cause(models.TextChoices):
    REPORTER = "reporter", "its reporter asked"
    REQUEST = "request", "a person whom it concerns asked"
    UNLAWFUL = "unlawful", "it held unlawful content"
    MISTAKE = "mistake", "it was sent or imported by mistake"
    RETENTION = "retention", "its time of keeping ended"
    RESTORE = "restore", "it had been erased before a restore"


@dataclass(frozen=True)
class Erasure:
    cause: Cause
    by: str  # "reporter", "operator" or "site"

    def __str__(self) -> str:
        if self.by == "reporter":
            return "Erased by its reporter."
        return f"Erased by the {self.by}: {self.cause.label}."


def erasure_of(report: Report) -> Erasure | None:
    """Who erased the report and why, as the log has it."""
    entries = Entry.objects.filter(model="incidents.report", record_id=report.pk)
    found = entries.filter(kind=REPORT_ERASED).select_related("event")
    if not (entry := report.erased_at and found.first()):
        return None
    cause, actor = Cause(entry.event.data["cause"]), entry.event.actor
    if actor == SYSTEM.label:  # a job carries out the wishes that a hold put off
        return Erasure(cause, "reporter" if cause == Cause.REPORTER else "site")
    return Erasure(cause, "reporter" if actor == "reporter" else "operator")
