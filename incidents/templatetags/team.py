"""Filters for lists that hold incidents from both inside and outside the viewer's own."""

from django import template

from core.actors import Actor
from incidents.models import Contest, Incident, Report
from incidents.models.masked import WITHHELD
from incidents.reports import access, visible
from supplychain.models import Deployment

register = template.Library()


@register.filter
def title_for(incident: Incident, viewer: Actor) -> str:
    return access.title(viewer, incident)


@register.filter
def is_open_to(deployment: Deployment, viewer: Actor) -> bool:
    return access.is_insider(viewer, deployment)


@register.filter
def masked_gist(report: Report) -> str:
    return visible.VisibleReport(report, is_inside=False, is_masked=True).gist


@register.filter
def has_unmasked_reports(viewer: Actor) -> bool:
    """Whether the viewer has reports of which no masked text is given out yet."""
    return access.reports(viewer).filter(WITHHELD).exists()


@register.filter
def reason_for(contest: Contest, viewer: Actor) -> str:
    return visible.read(viewer, contest.report).reason_for(contest)
