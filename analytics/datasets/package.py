"""The Frictionless Data Package: its tables as files, their descriptions, and its codebook."""

import hashlib
import json
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from django.template.loader import render_to_string

from core.files.tables import csv_lines

Json = dict[str, Any]
PROFILE = "https://datapackage.org/profiles/2.0/datapackage.json"
LICENCES = {
    "CC-BY-4.0": "https://creativecommons.org/licenses/by/4.0/",
    "CC-BY-SA-4.0": "https://creativecommons.org/licenses/by-sa/4.0/",
    "CC0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
}


@cache
def tables() -> Json:
    return tomllib.loads(Path(__file__).with_name("codebook.toml").read_text(encoding="utf-8"))


def _file(name: str, path: str, content: bytes) -> Json:
    digest = hashlib.sha256(content).hexdigest()
    return {"name": name, "path": path, "bytes": len(content), "hash": f"sha256:{digest}"}


def table(name: str, rows: Iterable[Iterable[Any]]) -> tuple[Json, bytes]:
    """A table's resource, and its file."""
    book = tables()[name]
    lines = list(csv_lines([field[0] for field in book["fields"]], map(list, rows)))
    content = "".join(lines).encode()
    schema = {
        "fields": [
            {"name": field, "type": kind, "description": meaning}
            for field, kind, meaning, *_ in book["fields"]
        ],
        "foreignKeys": [
            {"fields": [field], "reference": {"resource": refers[0], "fields": ["id"]}}
            for field, _, _, *refers in book["fields"]
            if refers
        ],
        "primaryKey": book.get("key"),
    }
    resource = _file(name, f"{name}.csv", content) | {
        "type": "table",
        "rows": len(lines) - 1,
        "description": book["about"],
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8-sig",
        "dialect": {"delimiter": ",", "skipInitialSpace": False},
        "schema": {key: value for key, value in schema.items() if value},
    }
    return resource, content


def codebook(descriptor: Json) -> tuple[Json, bytes]:
    context = {"package": descriptor, "tables": tables()}
    content = render_to_string("analytics/datasets/codebook.md", context).encode()
    return _file("codebook", "README.md", content) | {"mediatype": "text/markdown"}, content


def spelt(descriptor: Json) -> str:
    return json.dumps(descriptor, ensure_ascii=False, indent=2) + "\n"
