"""Filters for tables of figures."""

from django import template

register = template.Library()


@register.filter
def is_number(value: object) -> bool:
    return not isinstance(value, str)


@register.filter
def in_words(name: str) -> str:
    return {"low": "95% low", "high": "95% high"}.get(name, name.replace("_", " "))


@register.filter
def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"
