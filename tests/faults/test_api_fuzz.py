"""Every operation of the API, as every role, with Schemathesis's cases and with awkward values.

Each request is rolled back and no job runs, so no webhook or mail is ever delivered.
"""

import json
import re
import socket
import traceback
from collections import Counter
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, quote, urlencode

import pytest
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse

from tests.faults import fuzzing
from tests.harmtrace.routes import _value
from tests.harmtrace.test_who_sees_what import TABLE, World

pytestmark = pytest.mark.slow

ROLES = ("operator", "deployer", "provider", "auditor", "researcher", "key", "reporter", "public")
TURNED_AWAY = (401, 403, 404)
FILES = {
    "api:imports-list": {"importer": "reports", "target": "helper", "file": "text\nIt froze."},
    "api:models-import": {"name": "acme/new", "file": "base_model: basis/one"},
}
AWKWARD = {
    "string": ["a\0b", "\ud800", "é" * 3000],
    "date": ["0001-01-01", "9999-12-31"],
    "date-time": ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"],
    "integer": [2**31, 10**30],
    "number": [10**400, "NaN"],
    "object": [{"a\0": "\ud800"}],
}


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    query: dict
    body: object
    is_multipart: bool

    def send(self, client):
        kind, body = "application/json", json.dumps(self.body)
        if self.is_multipart and isinstance(self.body, dict):
            parts = {as_part("", k): as_part(k, v) for k, v in self.body.items()}
            kind, body = MULTIPART_CONTENT, encode_multipart(BOUNDARY, parts)
        query = urlencode(self.query, doseq=True, errors="surrogatepass")
        return client.generic(self.method, f"{self.path}?{query}", body, kind)


def as_part(name, value):
    data = str(value).encode(errors="surrogatepass")
    return SimpleUploadedFile("file.csv", data) if name == "file" else data.decode(errors="replace")


class Fuzzer:
    def __init__(self, world):
        self.world, self.faults, self.statuses = world, {}, Counter()
        self.clients = {role: world.client(role) for role in ROLES}
        self.document = self.clients["public"].get("/api/v1/schema/").json()

    def ask(self, role, call):
        with transaction.atomic(), fuzzing.no_hang():
            try:
                response = call.send(self.clients[role])
                response.getvalue()
                status, cause = response.status_code, f"{call.path} {response.status_code}"
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                own = [frame for frame in frames if "site-packages" not in frame.filename][-1]
                status, cause = 500, f"{own.filename}:{own.lineno} {type(error).__name__}"
                cause += f" in {call.method} {call.path[:60]}"
            transaction.set_rollback(True)
        self.statuses[status] += 1
        if status >= 500:
            shown = re.sub(r"(.)\1{20,}", r"\1…", repr((call.query, call.body)))
            self.faults.setdefault(cause, f"{cause} as {role}: {shown[:400]!a}")
        return status

    def real_calls(self, path, method):
        """From the table of routes, which has the ids of real records and bodies that work."""
        spec = self.document["paths"][path][method]
        is_multipart = [*spec.get("requestBody", {}).get("content", {})] == ["multipart/form-data"]
        for route in TABLE:
            if route.name.startswith("api:") and method in route.methods:
                url = reverse(route.name, args=route.resolve(self.world))
                is_like = re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), url)
                if url == path or (is_like and url not in self.document["paths"]):
                    query = dict(parse_qsl(route.query[1:].format(world=self.world)))
                    body = {name: _value(value, self.world) for name, value in route.body.items()}
                    yield Call(
                        method.upper(), url, query, body or FILES.get(route.name, {}), is_multipart
                    )

    def resolved(self, schema):
        if "$ref" in schema:
            return self.document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        choices = schema.get("allOf") or schema.get("oneOf")
        return self.resolved(choices[0]) if choices else schema

    def awkward(self, schema):
        schema = self.resolved(schema)
        if schema.get("type") == "array":
            return [[value] for value in self.awkward(schema.get("items", {}))]
        if "properties" in schema:
            fields = schema["properties"].items()
            return [{name: value} for name, field in fields for value in self.awkward(field)]
        if fuzzing.DEPTH > 1:
            return fuzzing.VALUES
        if "enum" in schema:
            return ["a\0b"]
        return AWKWARD.get(schema.get("format")) or AWKWARD.get(schema.get("type", "object"), [])

    def awkward_calls(self, real, path, spec):
        """One field at a time, so that no other field's error gets in its way."""
        for parameter in spec.get("parameters", []):
            name = parameter["name"]
            if parameter["in"] == "query":
                for value in self.awkward(parameter["schema"]):
                    yield replace(real, query=real.query | {name: value})
            elif parameter["in"] == "path":
                parts = real.path.split("/")
                for value in ("a\0", "9" * 18, "9" * 30, "²"):
                    parts[path.split("/").index(f"{{{name}}}")] = quote(value)
                    yield replace(real, path="/".join(parts))
        for content in list(spec.get("requestBody", {}).get("content", {}).values())[:1]:
            for body in self.awkward(content["schema"]):
                yield replace(real, body=real.body | body if isinstance(body, dict) else body)

    def generated_calls(self, real, operation):
        calls = []
        for mode in schemathesis.GenerationMode:
            fixed = dict.fromkeys(re.findall(r"\{(\w+)\}", operation.path), 1)
            if mode.is_negative and not (list(operation.query) or list(operation.body)):
                continue

            @fuzzing.each(operation.as_strategy(mode, path_parameters=fixed or None), 3)
            def collect(case):
                is_json = isinstance(case.body, dict | list | str | int | float)
                body = json.loads(json.dumps(case.body, default=repr)) if is_json else None
                calls.append(replace(real, query=dict(case.query or {}), body=body))
                if isinstance(body, dict) and (real.body or real.query):  # again, with real ids
                    query = calls[-1].query | real.query
                    calls.append(replace(real, query=query, body=body | real.body))

        return list({repr(call): call for call in calls}.values())


def test_no_request_to_the_api_fails_or_hangs(deployment, team, settings, monkeypatch):
    settings.INTAKE_RATE = settings.RECEIPT_RATE = (10**6, "second")
    fuzzer, unreached = Fuzzer(World(deployment, team)), []
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, lambda *_: pytest.fail("A request connected."))
    schema = schemathesis.openapi.from_dict(fuzzer.document)
    for path, methods in fuzzer.document["paths"].items():
        for method, spec in methods.items():
            answers = {
                (role, at): (fuzzer.ask(role, call), call)
                for at, call in enumerate(fuzzer.real_calls(path, method))
                for role in ROLES
            }
            admitted = {}
            for (role, _), (status, call) in sorted(answers.items(), key=lambda item: item[1][0]):
                if status not in TURNED_AWAY:
                    admitted.setdefault(role, call)
            if not admitted:
                unreached.append(f"{method} {path}")
                continue
            best, real = next(iter(admitted.items()))
            for call in fuzzer.awkward_calls(real, path, spec):
                fuzzer.ask(best, call)
            # The other roles share these out, but for a deep run.
            for at, call in enumerate(fuzzer.generated_calls(real, schema[path][method])):
                for turn, role in enumerate(ROLES):
                    is_due = (at + turn) % (3 if role in admitted else 6) == 0
                    if role == best or is_due or fuzzing.DEPTH > 1:
                        fuzzer.ask(role, replace(call, path=admitted.get(role, real).path))
    print(f"{fuzzer.statuses.total()} requests: {sorted(fuzzer.statuses.items())}")
    assert not fuzzer.faults, "\n".join(fuzzer.faults.values())
    assert not unreached
