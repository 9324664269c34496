"""Refusing a filter that the API would otherwise ignore, and answer with everything."""

from functools import cache
from typing import Any

from django.http import HttpRequest
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request

from core.errors import Refused
from core.web.pages import BOOLEANS


class CheckedNegotiation(DefaultContentNegotiation):
    """Check an API request's query parameters, during content negotiation.

    Negotiation is the one step that every view takes, whatever its base and its permissions.
    """

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        if request.method in ("GET", "HEAD") and request.query_params and request.resolver_match:
            _check(request, _declared(request.resolver_match.func))
        return super().select_renderer(request, renderers, format_suffix)


@cache
def _declared(callback: Any) -> dict[str, dict[str, Any]] | None:
    """The schema of each query parameter that the API's reference gives a route, if it has it."""
    from drf_spectacular.openapi import AutoSchema  # it imports DRF's views, and they import this
    from drf_spectacular.plumbing import ComponentRegistry

    view = callback.cls(**callback.initkwargs)
    view.request, view.kwargs, view.swagger_fake_view = Request(HttpRequest()), {}, True
    view.request.method = "GET"
    if hasattr(callback, "actions"):
        view.action = callback.actions.get("get", "get")
    if not (handler := getattr(view, getattr(view, "action", "get"), None)):
        return None
    schema = getattr(handler, "kwargs", {}).get("schema", AutoSchema)()
    schema.view = view
    if not (operation := schema.get_operation("", "", "", "GET", ComponentRegistry())):
        return None
    given = operation.get("parameters", [])
    return {item["name"]: item["schema"] for item in given if item["in"] == "query"}


def _check(request: Request, declared: dict[str, dict[str, Any]] | None) -> None:
    if declared is None:
        return
    for name, values in request.query_params.lists():
        if name == "format":
            continue
        if name not in declared:
            known = ", ".join(sorted(declared)) or "none"
            raise Refused(f"There is no parameter “{name[:100]}”. This route takes: {known}.")
        kind = declared[name].get("type")
        if len(set(values)) > 1 and kind != "array":
            raise Refused("Give this once.", field=name)
        allowed = BOOLEANS if kind == "boolean" else map(str, declared[name].get("enum", ()))
        if (spelt := list(allowed)) and values[0] and values[0] not in spelt:
            raise Refused(f"Select a valid choice: {', '.join(spelt)}.", field=name)
