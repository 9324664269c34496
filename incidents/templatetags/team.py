"""Filters for lists that hold incidents from both inside and outside the viewer's own."""

from django import template

from core.actors import Actor
from incidents.models import Contest, Incident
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
def reason_for(contest: Contest, viewer: Actor) -> str:
    return visible.read(viewer, contest.report).reason_for(contest)
