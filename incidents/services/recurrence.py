"""Deciding whether a report shows that a fixed harm has come back."""

from datetime import date

from incidents.models import Evidence, Fix, Report
from supplychain.attribution import Basis

Recurrence = Evidence.Recurrence


def recurrence(report: Report, fix: Fix) -> str:
    """Goes by when and on which release the harm occurred. No harm follows its own report."""
    if fix.landed_at is None or report.received_at <= fix.landed_at:
        return ""
    landed_on = fix.landed_at.date()
    named = report.release if report.attribution == Basis.VERSION else None
    carries_fix = False
    if named and fix.release:
        is_dated = named.starts_on and fix.release.starts_on
        own, fixed = ((is_dated and item.starts_on, item.pk) for item in (named, fix.release))
        if own < fixed:
            return ""  # an old version, which never had the fix
        carries_fix = (named.starts_on or date.min) >= landed_on
    if report.occurred_on is None:
        return Recurrence.POSSIBLE
    if report.occurred_on == landed_on:
        return Recurrence.YES if carries_fix else Recurrence.POSSIBLE
    return Recurrence.YES if report.occurred_on > landed_on else ""
