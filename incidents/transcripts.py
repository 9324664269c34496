"""Reading a conversation with an AI, as a person pastes it or as OpenTelemetry records it."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import Any

from core.errors import Refused

Turn = dict[str, str]
ROLES = ("user", "assistant", "system", "tool", "unknown")
PROMPT_ROLES = ("system", "developer")
_SPEAKER = re.compile(
    r"^[ \t]*(?:(?P<user>me|you|user|i|yo|tú|usuari[oa])|(?P<assistant>ai|ia|bot|assistant|"
    r"asistente|chatbot|it))(?: said)?[ \t]*:",
    re.IGNORECASE | re.MULTILINE,
)
_SETTINGS = (
    *("provider.name", "system", "operation.name", "request.model", "response.model"),
    *("request.temperature", "request.top_p", "request.top_k", "request.max_tokens"),
    *("request.seed", "request.frequency_penalty", "request.presence_penalty"),
    *("response.finish_reasons", "usage.input_tokens", "usage.output_tokens"),
)
_CONTENT = {"input.messages": "user", "output.messages": "assistant"}


def without_prompts(turns: Iterable[Turn]) -> list[Turn]:
    """System and developer prompts are the deployer's secret, and no part of what a person saw."""
    return [dict(turn) for turn in turns if turn["role"] not in PROMPT_ROLES]


def count_unlabelled_prompts(turns: list[Turn]) -> int:
    """How many of a conversation's first turns are developer prompts, which 0.1.0 called unknown.

    It called an AI that too, if its role was `model`. Such an AI speaks again after the person.
    """
    roles = [turn["role"] for turn in turns]
    count = len(list(takewhile(lambda role: role in ("system", "unknown"), roles)))
    rest = roles[count:]
    return count if "user" in rest and ("assistant" in rest or "unknown" not in rest) else 0


def from_pasted(text: str) -> list[Turn]:
    """Turns begin at lines such as "Me:" and "AI:". Anything else is kept as it is."""
    marks = list(_SPEAKER.finditer(text))
    roles = ["unknown", *(mark.lastgroup or "unknown" for mark in marks)]
    starts = [0, *(mark.end() for mark in marks)]
    ends = [*(mark.start() for mark in marks), len(text)]
    turns = zip(roles, starts, ends, strict=True)
    return [{"role": role, "text": said} for role, a, z in turns if (said := text[a:z].strip())]


def from_telemetry(fields: Mapping[str, Any]) -> tuple[dict[str, str], list[Turn]]:
    """The settings and the turns among `gen_ai.*` attributes. Ids that name a user are dropped."""
    given = {name.removeprefix("gen_ai."): value for name, value in fields.items()}
    settings = {name: str(given[name])[:200] for name in _SETTINGS if given.get(name) is not None}
    turns = []
    for name, usual_role in _CONTENT.items():
        try:
            messages = given.get(name) or []
            for message in json.loads(messages) if isinstance(messages, str) else messages:
                role = message.get("role", usual_role)
                turns.append({"role": role if role in ROLES else "unknown", "text": _said(message)})
        except (AttributeError, RecursionError, TypeError, ValueError):
            hint = f"gen_ai.{name} must be a list of messages, each with a role and parts."
            raise Refused(hint, field="gen_ai") from None
    return settings, [turn for turn in turns if turn["text"]]


def _said(message: Mapping[str, Any]) -> str:
    parts = message.get("parts") or [{"content": message.get("content") or ""}]
    return "\n".join(
        p["content"] for p in parts if p.get("type", "text") == "text" and "content" in p
    )
