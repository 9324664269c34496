"""An estimate with its interval, and what an audit makes of it."""

from django import template
from django.utils.html import format_html

from monitoring.engine.proportions import Estimate
from monitoring.models.evaluations import Finding, Measure

register = template.Library()


@register.filter
def estimate(found: Estimate | None, kind: str = "") -> str:
    """Show an estimate and its interval: as a ratio, in `points`, or as a percentage."""
    if not found:
        return "–"
    ends = (found.value, found.low, found.high)
    if kind == "points":
        shown = [f"{100 * end:+.1f}".replace("-", "−") for end in ends]
    else:
        shown = [format(end, ".3f" if kind == Measure.RATIO else ".1%") for end in ends]
    return format_html('{} <span class="soft nowrap">({} to {})</span>', *shown)


@register.filter
def finding(found: str) -> str:
    """Show an audit's finding as a badge. None is green: within a threshold is not proven fair."""
    if not found:
        return ""
    style = {Finding.BREACH: "regressed", Finding.UNCLEAR: "warning"}.get(Finding(found), "")
    return format_html('<span class="badge {}">{}</span>', style, Finding(found).label)
