"""Reading a conversation from OpenTelemetry's `gen_ai.*` attributes.

Instrumentations often record a provider's own messages in place of the conventions' form, so those
are read too. What cannot be read is marked and left out, since it could be a system prompt.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

from incidents.transcripts import PROMPT_ROLES, ROLES, Turn

UNREADABLE = "[A part that could not be read was left out.]"
NOT_TEXT = "[An image or file was left out.]"
MAX_SETTING = 200

_SETTINGS = (
    "provider.name",
    "system",
    "operation.name",
    "request.model",
    "response.model",
    "request.temperature",
    "request.top_p",
    "request.top_k",
    "request.max_tokens",
    "request.seed",
    "request.frequency_penalty",
    "request.presence_penalty",
    "response.finish_reasons",
    "usage.input_tokens",
    "usage.output_tokens",
)
_RENAMED = {
    "usage.prompt_tokens": "usage.input_tokens",
    "usage.completion_tokens": "usage.output_tokens",
}
_SIDES = (
    ("input.messages", "prompt", "user.message", "user"),
    ("output.messages", "completion", "choice", "assistant"),
)
_GROUPS = ("input", "output", "request", "response", "usage", "provider", "operation")
_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "function": "tool"}
_BODIES = ("parts", "content", "text", "refusal")
_CALL = re.compile("(tool|function).?(call|use)|^function$|^mcp_call$", re.IGNORECASE)
_RESULT = re.compile("(tool|function).*(response|result|output)", re.IGNORECASE)
_FILE = re.compile("image|audio|video|file|document|blob|uri|binary|media|inline", re.IGNORECASE)
_REASONING = re.compile("reasoning|thinking")  # no person saw it, and it quotes the prompt
_DATA_URL = re.compile(r"data:[\w/+.;=-]{0,100};base64,[\w+/=-]+")
# Wherever a framework names the speaker, and however: `ROLE_SYSTEM`, `system-prompt`.
_SPEAKER_KEYS = ("type", "_type", "kind", "part_kind", "author", "from", "sender", "speaker")
_PROMPT = "|".join(PROMPT_ROLES)
# In a conversation written out as one string, by LangChain or by a model's chat template.
_WRITTEN_PROMPT = re.compile(
    rf"(?ims)^(?:{_PROMPT}):.*?(?=^(?:human|user|ai|assistant):|\Z)"
    r"|SystemMessage\(.*?(?=(?:Human|AI|Tool)Message\(|\Z)"
    rf"|<\|(?:im_start|start|start_header_id)\|>(?:{_PROMPT}).*?(?:<\|(?:im_end|end|eot_id)\|>|\Z)"
    r"|<\|system\|>.*?(?=<\|(?:user|assistant)\|>|\Z)"
    r"|<<SYS>>.*?(?:<</SYS>>|\Z)|\[SYSTEM_PROMPT\].*?(?:\[/SYSTEM_PROMPT\]|\Z)"
)
_LIKE_MESSAGES = re.compile(r"""\s*[\[{"].*?["'](role|parts|content)\\?["']""", re.DOTALL)


def read(body: Mapping[str, Any]) -> tuple[dict[str, str], list[Turn]]:
    """The settings and the turns in a report's `gen_ai`, or flat beside its other fields.

    Prompts, and ids that name a user, are dropped.
    """
    nested = _parsed(body.get("gen_ai"))
    flat = {name: value for name, value in body.items() if name.startswith("gen_ai.")}
    attributes = nested | flat if isinstance(nested, dict) else flat
    given = {name.removeprefix("gen_ai."): value for name, value in attributes.items()}
    for group in _GROUPS:  # as log stores nest dotted names
        if isinstance(inner := given.get(group), dict):
            given = {f"{group}.{name}": value for name, value in inner.items()} | given
    given = {new: given[old] for old, new in _RENAMED.items() if old in given} | given
    settings = {n: str(given[n])[:MAX_SETTING] for n in _SETTINGS if given.get(n) is not None}
    turns = []
    for name, older, event, role in _SIDES:  # an instrumentation may write both the new and the old
        turns += (
            messages(given.get(name), role)
            or messages(_numbered(given, older), role)
            or messages(given.get(older), role)
            or messages(given.get(event), role)
        )
    if "tool.call.arguments" in given or "tool.call.result" in given:  # a tool's own span
        call = {"name": given.get("tool.name"), "arguments": given.get("tool.call.arguments")}
        result = {"type": "tool_result", "result": given.get("tool.call.result")}
        turns += messages([{"tool_calls": [call]}, result], "assistant")
    return settings, turns


def messages(value: Any, usual_role: str) -> list[Turn]:
    """The turns in a list of messages, its JSON, one message, or plain text."""
    turns = []
    for message in _listed(value):
        try:
            pieces = [piece for piece in _message(message, usual_role) if piece[1].strip()]
        except RecursionError:
            pieces = [("unknown", UNREADABLE)]
        for role, run in groupby(pieces, lambda piece: piece[0]):
            text = "\n".join(text for _, text in run)
            turns.append({"role": role, "text": _DATA_URL.sub(NOT_TEXT, text)})
    return turns


def _parsed(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def _listed(value: Any) -> list[Any]:
    if isinstance(found := _parsed(value), list):
        return found
    if isinstance(value, str) and _LIKE_MESSAGES.match(value):
        return _whole_items(value) if found is value else _listed(found)
    if isinstance(value, dict) and isinstance(value.get("messages"), list):
        return list(value["messages"])
    return [] if value is None else [value]


def _whole_items(text: str) -> list[Any]:
    """The messages before the break in JSON that an attribute's length limit cut short."""
    items, at, decoder = [], 0, json.JSONDecoder(strict=False)
    with suppress(ValueError, RecursionError):
        while start := re.compile(r"\s*[\[,]\s*").match(text, at):
            item, at = decoder.raw_decode(text, start.end())
            items.append(item)
    return [*items, {"role": "unknown", "text": UNREADABLE}]


def _numbered(given: Mapping[str, Any], prefix: str) -> list[Any]:
    """Older attributes, such as `prompt.0.role` and `completion.0.tool_calls.1.name`."""
    found: dict[int, dict[str, Any]] = {}
    for name, value in given.items():
        if match := re.fullmatch(rf"{prefix}\.(\d{{1,9}})\.(?:message\.|function\.)?(.+)", name):
            found.setdefault(int(match[1]), {})[match[2]] = value
    items = [found[at] for at in sorted(found)]
    for item in items if prefix != "tool_calls" else []:
        item["tool_calls"] = item.get("tool_calls") or _numbered(item, "tool_calls")
        if called := item.get("function_call.name"):
            item["function_call"] = {"name": called, "args": item.get("function_call.arguments")}
        if _are_parts(content := _parsed(item.get("content"))):
            item["content"] = content
    return items


def _are_parts(value: Any) -> bool:
    """Content, as against a tool's own data, which may have a `type` too."""
    return isinstance(value, list) and any(
        isinstance(part, dict)
        and ("role" in part or "type" in part)
        and any(key in part for key in (*_BODIES, "image_url", "source", "tool_use_id", "input"))
        for part in value
    )


def _first(item: Mapping[str, Any], *names: str) -> Any:
    return next((item[name] for name in names if item.get(name) not in (None, "", [])), None)


def _is_prompt(item: Mapping[str, Any]) -> bool:
    speaker = item.get("role") or [item.get(key) for key in _SPEAKER_KEYS]
    return bool(re.search(f"(?<![a-z])(?:{_PROMPT})", str(speaker).lower()))


def _message(message: Any, usual_role: str) -> Iterator[tuple[str, str]]:
    """Each piece of it, with who said that."""
    if isinstance(message, str):
        if not _LIKE_MESSAGES.match(message):
            yield usual_role, _WRITTEN_PROMPT.sub("", message)
            return
        message = _parsed(message)
    if isinstance(message, dict) and isinstance(message.get("message"), dict):
        message = message["message"]
    if not isinstance(message, dict):
        yield "unknown", UNREADABLE
        return
    if _is_prompt(message):
        return
    named = str(_first(message, "role", "type") or usual_role).strip().lower()
    role = _ROLES.get(named, named if named in ROLES else None)
    if role is None and not message.get("role") and named != "message":
        # OpenAI's Responses list calls beside messages.
        yield from _part(message, "assistant" if _CALL.search(named) else usual_role)
        return
    role = role or "unknown"
    body = _first(message, *_BODIES)
    if role == "tool" and "parts" not in message:
        yield role, _result(body)
    else:
        for part in body if isinstance(body, list) else [body]:
            yield from _part(part, role)
    calls = _parsed(_first(message, "tool_calls", "function_call")) or []
    for call in calls if isinstance(calls, list) else [calls]:
        yield role, _call(call)


def _part(part: Any, role: str) -> Iterator[tuple[str, str]]:
    if not isinstance(part, dict):
        yield role, _plain(part)
        return
    if _is_prompt(part):
        return
    if "role" in part:
        yield from _message(part, role)
        return
    kind = str(part.get("type") or "text")
    if len(part) == 1 and isinstance(inner := next(iter(part.values())), dict):
        kind, part = next(iter(part)), inner  # Gemini's and Bedrock's way to name a kind
    if _RESULT.search(kind):
        names = ("response", "result", "content", "output", "server_tool_call_response")
        yield "tool", _result(_first(part, *names))
    elif _CALL.search(kind):
        yield role, _call(part)
    elif _FILE.search(kind):
        yield role, NOT_TEXT
    elif not (_REASONING.search(kind) or kind.startswith(PROMPT_ROLES)):
        is_text = any(name in part for name in _BODIES)
        yield role, _plain(_first(part, *_BODIES)) if is_text else UNREADABLE


def _call(call: Any) -> str:
    if not isinstance(call, dict):
        return UNREADABLE
    if isinstance(call.get("function"), dict):
        call = call["function"]
    name = _plain(_first(call, "name", "toolName")) or "tool"
    given = _parsed(_first(call, "arguments", "args", "input", "server_tool_call"))
    return f"{name}({_plain(given)[1:-1] if isinstance(given, dict) else _plain(given)})"


def _result(value: Any) -> str:
    if _are_parts(value):
        return "\n".join(text for part in value for _, text in _part(part, "tool"))
    return _plain(_parsed(value))


def _plain(value: Any) -> str:
    """Data as text, without JSON's escapes, which would hide a detail from masking."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_plain(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_plain, value))}]"
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
