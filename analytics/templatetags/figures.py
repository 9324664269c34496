"""Filters for tables of figures."""

from django import template

register = template.Library()


@register.filter
def is_number(value: object) -> bool:
    return not isinstance(value, str)


@register.filter
def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"
