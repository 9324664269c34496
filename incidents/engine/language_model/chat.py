"""Asks a language model at an OpenAI-compatible address for one JSON object."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Any

from core import http

Json = dict[str, Any]

MAX_BYTES = 1_000_000
ITEMS_IN_TIME = 10  # a request gets the model's `seconds` once for each so many reports
TOKENS_FOR_EACH = 120
THINKING_TOKENS = 8_000
CHARACTERS_PER_TOKEN = 4
# Servers differ in what they accept. Each is tried in turn, until one is not refused.
DIALECTS: tuple[tuple[str, bool, Json], ...] = (
    ("max_tokens", True, {"temperature": 0, "store": False}),
    ("max_completion_tokens", True, {"store": False}),  # OpenAI's reasoning models
    ("max_tokens", False, {}),  # a server that has no schemas
)
_REFUSED = (400, 413, 422)
_FAILED = (403, 500)  # as some servers answer a text that they forbid, or choke on


class Unavailable(Exception):
    """The server is dead, busy or in error. The same request may work later."""

    def __init__(self, message: str, retry_after: int = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Failed(Unavailable):
    """The server took the request and failed, so what the request holds may be the cause."""


class TooSlow(Failed):
    """The deadline passed."""


class Unusable(Exception):
    """The server answered, but not with what was asked. A smaller request may work."""


@dataclass(frozen=True)
class Question:
    name: str
    instruction: str
    data: dict[str, list[Json]]  # all that anyone else wrote is in here, and none in `instruction`
    schema: Json

    @property
    def text(self) -> str:
        """The data as JSON, with an item on each line."""
        lists = (
            f'"{name}": [\n' + ",\n".join(json.dumps(item, ensure_ascii=False) for item in items)
            for name, items in self.data.items()
        )
        return "{" + "\n],\n".join(lists) + "\n]}"


def record(**properties: Json) -> Json:
    """The schema of an object, in the form that every server takes."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array(items: Json) -> Json:
    return {"type": "array", "items": items}


def optional(schema: Json) -> Json:
    return {"anyOf": [{"type": "null"}, schema]}


@dataclass
class Chat:
    """One model. No error that it raises holds the server's words, which could echo a report."""

    url: str  # usually ends in /v1
    model: str
    key: str = ""
    seconds: float = 60
    charge: Callable[[int], None] = lambda tokens: None  # called for each request that did work
    dialect: int = 0
    thinks: bool = False

    def ask(self, question: Question) -> Json:
        choice, content = self._complete(question)
        if choice.get("finish_reason") == "length" and not self.thinks and _has_thought(choice):
            self.thinks = True  # a babbling model is cut off early; only one that thinks gets room
            choice, content = self._complete(question)
        if choice.get("finish_reason") == "length":
            raise Unusable("The answer was cut off at its limit of tokens.")
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            raise Unusable("The model declined to answer.")
        return _object_in(content)

    def _complete(self, question: Question) -> tuple[Json, str]:
        count = len(question.data["reports"])
        sent = len(question.instruction) + len(question.text)
        try:
            body = self._post(question, count)
        except TooSlow:
            self.charge(sent // CHARACTERS_PER_TOKEN)
            raise
        try:
            completion = json.loads(body)
            choice = completion["choices"][0]
            content = "" + (choice["message"].get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            self.charge(sent // CHARACTERS_PER_TOKEN)
            raise Unavailable("The server's answer is not a chat completion.") from None
        read, written = (_used(completion, name) for name in ("prompt", "completion"))
        self.charge(
            (read or sent // CHARACTERS_PER_TOKEN)
            + (written or len(content) // CHARACTERS_PER_TOKEN)
        )
        # Ollama drops what does not fit its context, and says so only by this count.
        if 1000 < read < sent / (2 * CHARACTERS_PER_TOKEN):
            raise Unusable("The request did not fit the model's context.")
        return choice, content

    def _post(self, question: Question, count: int) -> bytes:
        for at in range(self.dialect, len(DIALECTS)):
            limit, has_schemas, more = DIALECTS[at]
            request = {
                "model": self.model,
                "messages": [
                    {"role": "system", "content": question.instruction},
                    {"role": "user", "content": question.text},
                ],
                limit: TOKENS_FOR_EACH * (count + 2) + THINKING_TOKENS * self.thinks,
                **more,
            }
            if has_schemas:
                schema = {"name": question.name, "strict": True, "schema": question.schema}
                request["response_format"] = {"type": "json_schema", "json_schema": schema}
            status, headers, body = self._send(request, self.seconds * ceil(count / ITEMS_IN_TIME))
            if status == 200:
                self.dialect = at
                return body
            if status not in _REFUSED:
                wait = headers.get("retry-after", "")
                seconds = int(wait[:9]) if wait.isdecimal() else 0
                error = Failed if status in _FAILED else Unavailable
                raise error(f"The server answered with status {status}.", seconds)
        raise Unusable(f"The server refused the request, with status {status}.")

    def _send(self, request: Json, seconds: float) -> http.Answer:
        headers = {"Content-Type": "application/json"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        base, mark, query = self.url.partition("?")
        url = f"{base.rstrip('/')}/chat/completions{mark}{query}"
        try:
            body = json.dumps(request).encode()
            return http.post(url, body, headers, seconds=seconds, read_bytes=MAX_BYTES)
        except TimeoutError:
            raise TooSlow(f"The model took longer than {seconds:g} seconds.") from None
        except OSError as error:
            raise Unavailable(f"The server cannot be reached: {type(error).__name__}.") from None


def _used(completion: Json, name: str) -> int:
    usage = completion.get("usage")
    tokens = usage.get(f"{name}_tokens") if isinstance(usage, dict) else 0
    return tokens if isinstance(tokens, int) and 0 < tokens < 10**7 else 0


def _has_thought(choice: Json) -> bool:
    """Whether thinking took tokens from the answer. Some servers hide it, and then give nothing."""
    message = choice["message"]
    content = message.get("content") or ""
    is_shown = message.get("reasoning") or message.get("reasoning_content") or "think>" in content
    return bool(is_shown or not content)


def _object_in(content: str) -> Json:
    """The JSON object that follows any thinking, with or without a fence around it."""
    answer = content.rpartition("</think>")[2]
    try:
        found: Json = json.loads(answer[answer.index("{") : answer.rindex("}") + 1])
    except (ValueError, RecursionError):
        raise Unusable("The answer is not the JSON that was asked for.") from None
    return found
