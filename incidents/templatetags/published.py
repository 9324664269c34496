"""Lets the registry's pages, and the home page, list published incidents."""

from typing import Any

from django import template

from incidents.reports import access
from supplychain.models import AIModel, Deployment

register = template.Library()


@register.inclusion_tag("incidents/publishing/_incidents.html")
def published_incidents(of: Deployment | AIModel | None = None, limit: int = 20) -> dict[str, Any]:
    incidents = access.published_on(of.name) if isinstance(of, AIModel) else access.published()
    if isinstance(of, Deployment):
        incidents = incidents.filter(deployment=of)
    return {"incidents": incidents[:limit]}
