"""The API reference, rendered from the OpenAPI schema so that the two cannot differ."""

from collections import defaultdict
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator

Json = dict[str, Any]


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "harmtrace/api.html", _reference())


@cache
def _reference() -> Json:
    schema = SchemaGenerator().get_schema(public=True)
    shapes = schema["components"]["schemas"]
    groups = defaultdict(list)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            status, response = next(iter(operation["responses"].items()))
            parameters = [
                _field(p["name"], p | p["schema"], p.get("required", False))
                for p in operation.get("parameters", [])
                if p["in"] != "path"
            ]
            groups[operation["tags"][0]].append(
                {
                    "method": method.upper(),
                    "path": path,
                    "description": operation.get("description", ""),
                    "status": status,
                    "tables": [
                        ("Parameters", parameters),
                        ("Body", _fields(operation.get("requestBody", {}), shapes)),
                        (f"Answer ({status})", _fields(response, shapes, is_answer=True)),
                    ],
                }
            )
    return {"groups": dict(groups)}


def _fields(message: Json, shapes: Json, *, is_answer: bool = False) -> list[Json]:
    shape = message.get("content", {}).get("application/json", {}).get("schema", {})
    return _expand(shape, shapes, "", is_answer)


def _expand(shape: Json, shapes: Json, prefix: str, is_answer: bool) -> list[Json]:
    """Flatten a shape into rows such as `results[].text`."""
    shape = shape.get("allOf", [shape])[0]
    if "$ref" in shape:
        return _expand(shapes[shape["$ref"].rpartition("/")[2]], shapes, prefix, is_answer)
    if "items" in shape:
        return _expand(shape["items"], shapes, f"{prefix}[]", is_answer)
    rows = []
    for name, field in shape.get("properties", {}).items():
        is_required = not is_answer and name in shape.get("required", [])
        full = f"{prefix}.{name}".lstrip(".")
        rows += [_field(full, field, is_required), *_expand(field, shapes, full, is_answer)]
    return rows


def _field(name: str, field: Json, is_required: bool) -> Json:
    values = [str(value) for value in field.get("enum", []) if value not in (None, "")]
    kind = " | ".join(values) or field.get("format") or field.get("type", "object")
    return {
        "name": name,
        "type": f"{kind} or null" if field.get("nullable") else kind,
        "is_required": is_required,
        "description": field.get("description", "").partition("* `")[0].strip(),
    }
