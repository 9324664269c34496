"""The offered surface as a tree of parts, and the changes to it that would break a caller."""

import argparse
import json
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from unittest import mock

from django.core.management import BaseCommand, get_commands, load_command_class
from django.urls import reverse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer

from harmtrace import cli, logs

ROOT = Path(__file__).parents[2]
SCHEMA, PROGRAM = ROOT / "docs/openapi.json", Path(__file__).with_name("program.json")
ROUTES = ("health", "ready", "metrics", "report_form", "receipt", "api:schema")
UPPER, LOWER = ("maxLength", "maxItems", "maximum"), ("minLength", "minItems", "minimum")


def schema():
    made = SchemaGenerator().get_schema(request=None, public=True)
    return json.loads(OpenApiJsonRenderer().render(made))


def program():
    """Commands with their arguments, settings, and the routes outside the schema."""
    source = (ROOT / "harmtrace/settings.py").read_text()
    settings = re.findall(r'"(HARMTRACE_\w+|(?:DATABASE|REDIS|EMAIL)_URL)"', source)
    parts = {f"setting {name}": {} for name in settings}
    parts |= {f"route {reverse(name)}": {} for name in ROUTES}
    common = {action.dest for action in BaseCommand().create_parser("", "")._actions}
    for name, parser in _parsers():
        own = [a for a in parser._actions if a.dest not in common and a.help != argparse.SUPPRESS]
        parts[f"command {name}"] = {"parts": dict(_arguments(own))}
    return parts


def _parsers():
    for name, app in get_commands().items():
        if app in logs.OURS:
            yield name, load_command_class(app, name).create_parser("harmtrace", name)
    for name, module in cli.OFFLINE.items():
        stop = {"autospec": True, "side_effect": SystemExit}
        with (
            mock.patch.object(argparse.ArgumentParser, "parse_known_args", **stop) as parse,
            suppress(SystemExit),
        ):
            import_module(module).main([])
        yield name, parse.call_args.args[0]


def _arguments(actions):
    places = iter(range(1, len(actions) + 1))
    for action in actions:
        part = {"required": action.required, "type": "switch" if action.nargs == 0 else "value"}
        if action.choices:
            part["enum"] = sorted(map(str, action.choices))
        for name in action.option_strings or [f"argument {next(places)}"]:
            yield name, part


def api(document):
    """The parts of an OpenAPI document. Those under `is_output` are what a caller reads."""

    def shape(node, seen=()):
        if name := node.get("$ref", "").rpartition("/")[2]:
            known = document["components"]["schemas"][name]
            return {} if name in seen else shape(known, (*seen, name))
        kept = ("type", "format", "enum", "nullable", *UPPER, *LOWER)
        part, parts = {key: node[key] for key in kept if key in node}, {}
        for other in node.get("allOf", []):
            part = shape(other, seen) | part
            parts |= part.pop("parts", {})
        for name, field in node.get("properties", {}).items():
            parts[name] = shape(field, seen) | {"required": name in node.get("required", [])}
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), dict):
                parts[key] = shape(node[key], seen)
        for number, other in enumerate(node.get("oneOf", []) + node.get("anyOf", []), 1):
            parts[f"choice {number}"] = shape(other, seen)
        return part | {"parts": parts}

    def content(holder):
        media = holder.get("content", {})
        return {"parts": {name: shape(item.get("schema", {})) for name, item in media.items()}}

    def operation(given):
        parts = {
            f"{item['in']} {item['name']}": shape(item["schema"])
            | {"required": item.get("required", False)}
            for item in given.get("parameters", [])
        }
        if body := given.get("requestBody"):
            parts["body"] = content(body) | {"required": body.get("required", False)}
        for way in given.get("security", []):
            parts[f"access by {' and '.join(way) or 'anyone'}"] = {}
        for status, response in given["responses"].items():
            parts[f"response {status}"] = content(response) | {"is_output": True}
        return {"parts": parts}

    return {
        f"{method.upper()} {path}": operation(given)
        for path, methods in document["paths"].items()
        for method, given in methods.items()
    }


def pinned():
    return api(json.loads(SCHEMA.read_text())) | json.loads(PROGRAM.read_text())


def present():
    return api(schema()) | program()


def breaks(old, new, above="", is_output=False):
    """What in `new` would break a caller who relies on `old`."""
    for name, part in new.items():
        if not is_output and part.get("required") and not old.get(name, {}).get("required"):
            yield f"{above}{name} is now required"
    for name, was in old.items():
        if name not in new:
            yield f"{above}{name} is gone"
            continue
        now, is_read = new[name], is_output or was.get("is_output", False)
        yield from (f"{above}{name} {change}" for change in _changes(was, now, is_read))
        yield from breaks(was.get("parts", {}), now.get("parts", {}), f"{above}{name} > ", is_read)


def _changes(was, now, is_output):
    for key in ("type", "format"):
        if was.get(key) != now.get(key) and (key in was or not is_output):
            yield f"changed its {key} from {was.get(key)} to {now.get(key)}"
    if "enum" in now:
        yield from (f"lost the value {v!r}" for v in was.get("enum", []) if v not in now["enum"])
    if is_output:
        if was.get("required") and not now.get("required"):
            yield "may now be missing"
        if now.get("nullable") and not was.get("nullable"):
            yield "may now be null"
        return
    if "enum" in now and "enum" not in was:
        yield "now takes only listed values"
    if was.get("nullable") and not now.get("nullable"):
        yield "no longer takes null"
    for key in (*UPPER, *LOWER):
        sign = 1 if key in UPPER else -1
        if key in now and (key not in was or sign * now[key] < sign * was[key]):
            yield f"has a tighter {key}"
