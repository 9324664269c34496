"""Tags for the frame of every page."""

from django import template
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def nav(context: template.Context, route: str, label: str) -> str:
    """A link that marks itself while the viewer is on its page, or below it."""
    url, request = reverse(route), context.get("request")
    if request and request.path.startswith(url):
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)
