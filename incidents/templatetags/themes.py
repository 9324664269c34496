"""Naming themes on pages, with one query however many rows a page has."""

from typing import Any

from django import template
from django.utils.functional import SimpleLazyObject

from incidents.choices import Kind
from incidents.labelling import selectors
from incidents.themes import OTHER, THEMES

register = template.Library()


@register.simple_tag(takes_context=True)
def theme_title(context: template.Context, theme_id: str) -> str:
    if theme_id in THEMES:
        return THEMES[theme_id].title
    request = context["request"]
    lazy = SimpleLazyObject(lambda: selectors.titles(request.viewer))
    return str(vars(request).setdefault("theme_titles", lazy).get(theme_id, "The deployer's own"))


@register.inclusion_tag("incidents/labelling/_filters.html", takes_context=True)
def theme_filters(context: template.Context) -> dict[str, Any]:
    given = context["request"].GET
    own = selectors.own_themes(context["request"].viewer)
    if slug := given.get("deployment"):
        own = own.filter(deployment__slug=slug)
    shared = sorted(THEMES.values(), key=lambda theme: theme.title)
    groups = {
        "Your own": [(theme.theme_id, theme.title) for theme in own[:200]],
        "About the AI": [(t.id, t.title) for t in shared if t.kind == Kind.AI],
        "About the service": [(t.id, t.title) for t in shared if t.kind == Kind.SERVICE],
        "The rest": [(OTHER, "Other")],
    }
    kinds = {Kind.AI: "About the AI", Kind.SERVICE: "About the service", Kind.NONE: "No problem"}
    return {"given": given, "kinds": kinds, "groups": groups}
