"""What other pages show of retention and erasure."""

from typing import Any

from core.actors import Actor
from core.web.panels import panel
from incidents.models import Report
from incidents.reports import access
from incidents.retention import flags, selectors


@panel("work", "incidents/retention/_flags.html")
def on_every_page(viewer: Actor, _: None) -> dict[str, Any] | None:
    return {} if viewer.user and any(flags.waiting(viewer)) else None


@panel("story", "incidents/retention/_story.html", order=90)
def for_reporter(viewer: Actor, report: Report) -> dict[str, Any] | None:
    outlook = selectors.outlook(report)
    return {"outlook": outlook} if outlook.erase_at or outlook.requested_at else None


@panel("report.aside", "incidents/retention/_report.html", order=90)
def for_team(viewer: Actor, report: Report) -> dict[str, Any] | None:
    if report.erased_at or not access.is_insider(viewer, report.deployment):
        return None
    outlook = selectors.outlook(report)
    if viewer.is_operator:
        return {"report": report, "outlook": outlook, "is_held": selectors.is_held(report)}
    return {"outlook": outlook} if outlook.is_warned else None


@panel("inbox", "incidents/retention/_inbox.html")
def in_inbox(viewer: Actor, _: None) -> dict[str, Any] | None:
    count = selectors.waiting(viewer).count()
    return {"count": count} if count else None
