"""Log lines that hold no report text, address or token.

An exception's message can quote a row, and a path can hold a one-time token. So a line names the
exception's type and where it was raised, and the pattern of the route.
"""

import json
import logging
import os
import traceback
from datetime import UTC, datetime
from typing import Any

OURS = {"harmtrace", "analytics", "audit", "monitoring", "incidents", "supplychain", "core"}
BROKER = {"celery", "kombu"}  # their messages hold only the names of queues
MAX_CAUSES = 5


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record), default=str)


class Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        head = [fields.pop(name) for name in ("time", "level", "logger", "message")]
        stack = fields.pop("stack", [])
        line = " ".join([*head, *(f"{name}={value}" for name, value in fields.items())])
        return "\n  ".join([line, *stack])


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    fields = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": _message(record),
        **getattr(record, "facts", {}),
    }
    if match := getattr(getattr(record, "request", None), "resolver_match", None):
        fields["route"] = f"/{match.route}"
    if status := getattr(record, "status_code", None):
        fields["status"] = status
    if record.exc_info and (error := record.exc_info[1]):
        fields |= {"error": _name(error), "stack": _stack(error)}
    return fields


def _message(record: logging.LogRecord) -> str:
    source, template = record.name.partition(".")[0], str(record.msg)
    if source in OURS and isinstance(record.args, tuple) and record.args:
        return template % tuple(_name(a) if isinstance(a, Exception) else a for a in record.args)
    if source in OURS or (source in BROKER and not record.exc_info):
        return record.getMessage()
    if source == "_granian":
        return template.partition("\n")[0]  # a traceback follows
    if record.name == "django.request":
        return "A request failed."
    # Of other libraries, only the words that their authors wrote: no values.
    return template if record.args else f"Withheld. See {record.pathname}:{record.lineno}."


def _name(error: BaseException) -> str:
    """The type, with the system's or SQLite's fixed words for the cause."""
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    if isinstance(error, OSError) and isinstance(error.errno, int) and error.errno > 0:
        return f"{name} ({os.strerror(error.errno)})"
    code = getattr(error, "sqlite_errorname", "")
    return f"{name} ({code})" if code else name


def _stack(error: BaseException) -> list[str]:
    lines: list[str] = []
    for _ in range(MAX_CAUSES):
        for frame, number in traceback.walk_tb(error.__traceback__):
            lines.append(f"{frame.f_code.co_filename}:{number} in {frame.f_code.co_name}")
        cause = error.__cause__ or error.__context__
        if cause is None:
            break
        lines.append(f"caused by {_name(cause)}")
        error = cause
    return lines
