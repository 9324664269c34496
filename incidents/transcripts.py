"""A conversation with an AI: reading one that is pasted, and keeping what may be stored."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import takewhile

from django.utils.text import Truncator

Turn = dict[str, str]
_SHOWN_AS = {"user": "Person: ", "assistant": "AI: "}
ROLES = ("user", "assistant", "system", "tool", "unknown")
PROMPT_ROLES = ("system", "developer")
_SPEAKER = re.compile(
    r"^[ \t]*(?:(?P<user>me|you|user|i|yo|tú|usuari[oa])|(?P<assistant>ai|ia|bot|assistant|"
    r"asistente|chatbot|it))(?: said)?[ \t]*:",
    re.IGNORECASE | re.MULTILINE,
)
EARLIER_CUT = "[… The conversation was too long, so its earlier turns were cut.]"
MIDDLE_CUT = "\n[… This message was too long, so its middle was cut.]\n"


def without_prompts(turns: Iterable[Turn]) -> list[Turn]:
    """Drop system and developer prompts from a conversation.

    They are the deployer's secret, and no part of what a person saw.
    """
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
    """Split a pasted conversation into turns.

    Turns begin at lines such as "Me:" and "AI:". Anything else is kept as it is.
    """
    marks = list(_SPEAKER.finditer(text))
    roles = ["unknown", *(mark.lastgroup or "unknown" for mark in marks)]
    starts = [0, *(mark.end() for mark in marks)]
    ends = [*(mark.start() for mark in marks), len(text)]
    turns = zip(roles, starts, ends, strict=True)
    return [{"role": role, "text": said} for role, a, z in turns if (said := text[a:z].strip())]


def written_out(turns: Iterable[Turn]) -> str:
    return "\n".join(_SHOWN_AS.get(turn["role"], "") + turn["text"] for turn in turns)


def without_speakers(written: str) -> str:
    return re.sub(f"(?m)^({'|'.join(_SHOWN_AS.values())})", "", written)


def last_exchange(turns: list[Turn]) -> str:
    """The last two turns, shortened, to stand for a conversation in a list."""
    said = [turn for turn in turns if turn["text"].strip()][-2:]
    return written_out({**turn, "text": Truncator(turn["text"]).chars(240)} for turn in said)


def repaired(text: str) -> str:
    """Text that can be stored, where a program cut an emoji in half or let a NUL through."""
    return unicodedata.normalize("NFC", re.sub("[\0\ud800-\udfff]", "\ufffd", text))


def fitted(turns: list[Turn], max_length: int, max_turns: int) -> list[Turn]:
    """A conversation within the limits, with each cut marked. Its end, where harm is, stays."""
    turns = [{**turn, "text": repaired(turn["text"])} for turn in turns]
    if len(turns) <= max_turns and sum(len(turn["text"]) for turn in turns) <= max_length:
        return turns
    kept: list[Turn] = []
    room = max_length - len(EARLIER_CUT)
    for turn in reversed(turns[-(max_turns - 1) :]):
        # So that one long answer leaves room for the question.
        text = _shortened(turn["text"], max_length // 4)
        if (room := room - len(text)) < 0:
            break
        kept.append({**turn, "text": text})
    if len(kept) < len(turns):
        kept.append({"role": "unknown", "text": EARLIER_CUT})
    return kept[::-1]


def _shortened(text: str, max_length: int) -> str:
    """Cut out a text's middle, between words, since half an address would not be masked."""
    if len(text) <= max_length:
        return text
    half = max((max_length - len(MIDDLE_CUT)) // 2, 1)
    start = re.sub(r"(?<=\s)\S{1,100}\Z", "", text[:half])
    return start + MIDDLE_CUT + re.sub(r"\A\S{1,100}\s", "", text[-half:])
