"""Tags for the frame of every page."""

import secrets
from typing import Any

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from core.web import charts, panels, submissions

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Django's tag, with the token that makes a form safe to send twice: no form can omit it."""
    hidden = '{}<input type="hidden" name="{}" value="{}">'
    against_forgery = CsrfTokenNode().render(context)
    return format_html(hidden, against_forgery, submissions.TOKEN, secrets.token_hex(16))


@register.simple_tag(takes_context=True)
def nav(context: template.Context, route: str, label: str, *others: str) -> str:
    """A link that marks itself while the viewer is on or below its page, or those other paths."""
    url, request = reverse(route), context.get("request")
    if request and request.path.startswith((url, *others)):
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str, record: Any = None) -> str:
    """Render the panels that are declared for this slot."""
    request = context["request"]
    shown = ((item.template, item.context(request.viewer, record)) for item in panels.in_slot(name))
    return mark_safe(
        "".join(render_to_string(page, got, request) for page, got in shown if got is not None)
    )


@register.inclusion_tag("core/web/_chart.html", takes_context=True)
def chart(context: template.Context, figure: charts.Figure, label: str) -> dict[str, Any]:
    """A Plotly figure. The first on a page brings the scripts. Put its table below it."""
    request = context["request"]
    is_first, request.has_chart = not hasattr(request, "has_chart"), True
    return {"figure": figure, "label": label, "map_style_id": is_first and charts.map_style_id()}
