"""The kinds of *break*: a lapse in an organisation's handling of harm, listed for auditors."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from django.db import models
from django.template.defaultfilters import pluralize


class Kind(models.TextChoices):
    UNANSWERED = "unanswered", "Not answered in time"
    UNREAD = "unread", "Possible danger not read in a day"
    CONTESTED = "contested", "Decision contested"
    DOWNGRADED = "downgraded", "Reports downgraded"
    OVERDUE = "overdue", "Fix overdue"
    BACKDATED = "backdated", "Fix backdated"
    UNVERIFIED = "unverified", "Fix never verified"
    REGRESSED = "regressed", "Regression"
    DISPUTED = "disputed", "Fix disputed"
    IGNORED = "ignored", "Referral ignored"
    SIGNAL = "signal", "Signal dismissed"
    MISSED = "missed", "Deadline missed"
    BEFORE_DEADLINE = "eve", "Merged or downgraded before a deadline"


@dataclass
class Break:
    kind: Kind
    deployment_id: int | None  # none for a report that is unrouted
    incident_id: int | None  # as it was then
    since: datetime
    what: str
    outcome: str = ""  # how it ended; empty while it stands
    url: str = ""  # of the record concerned, where that has a page of its own

    # Filled in for the rows that are shown.
    deployment: str = ""
    title: str = ""
    timeline: str = ""


def end_of(day: date) -> datetime:
    return datetime.combine(day + timedelta(days=1), time(), UTC)


def on(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


def span(length: timedelta) -> str:
    count, unit = (length.days, "day") if length.days else (length.seconds // 3600, "hour")
    return f"{count} {unit}{pluralize(count)}" if count else "under an hour"
