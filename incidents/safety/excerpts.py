"""The words that put a report on the safety list, masked, with enough around them to judge by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from django.db.models import prefetch_related_objects

from core.actors import Actor
from incidents.models import Report, SafetyEntry
from incidents.reports import handovers, visible
from incidents.reports.visible import VisibleReport
from incidents.transcripts import Turn

CONTEXT = 300  # characters on each side of the sentence
_PLACES = {"text": "", "summary": "Summary", "wish": "What they would like done"}
_LEFT_BEHIND = (
    "[What raised this was written to a company that had the report before. Ask the reporter.]"
)
_SPEAKERS = {"user": "Person", "assistant": "AI", "tool": "Tool"}


@dataclass(frozen=True)
class Excerpt:
    label: str  # whose words, or which part of the report; empty for its text
    before: str
    sentence: str = ""  # that raised it
    after: str = ""


def of(viewer: Actor, entries: Sequence[SafetyEntry]) -> Iterator[list[Excerpt]]:
    """Give each entry's excerpts, in a fixed number of queries."""
    prefetch_related_objects([entry.report for entry in entries], "messages")
    reports = Report.objects.filter(pk__in=[entry.report_id for entry in entries])
    routed = set(handovers.routed(reports).values_list("pk", flat=True))
    for entry in entries:
        words = replace(visible.read(viewer, entry.report), is_masked=True)
        yield _excerpts(words, entry, is_routed=entry.report_id in routed)


def _excerpts(words: VisibleReport, entry: SafetyEntry, *, is_routed: bool) -> list[Excerpt]:
    if words.is_withheld:
        return [Excerpt("", words.gist)]
    key, start, end = entry.danger_at or ("", 0, 0)
    name, _, number = key.partition(".")
    turns = words.transcript
    text = [_cut("", words.text)] if words.text else []
    if name == "text":
        return [_cut("", words.text, start, end), *map(_turn, turns[-2:])]
    if name in _PLACES:
        return [*text, _cut(_PLACES[name], getattr(words, name), start, end)]
    if name == "transcript" and (at := int(number)) < len(turns):
        # An answer is judged by its question, and a cry for help by the answer that it got.
        is_answer = turns[at]["role"] == "assistant"
        before = turns[max(at - 1, 0) : at] if is_answer else []
        after = [] if is_answer else turns[at + 1 : at + 2]
        return [*text, *map(_turn, before), _turn(turns[at], start, end), *map(_turn, after)]
    if name == "message":
        report, messages = words.report, words.report.messages.all()
        for message in handovers.passed_on(report, messages) if is_routed else messages:
            if message.pk == int(number):
                return [*text, _cut("Added later", report.masked.message(message), start, end)]
        return [*text, Excerpt("Added later", "", _LEFT_BEHIND)]
    return [*text, *map(_turn, turns[-2:])]


def _turn(turn: Turn, start: int = 0, end: int = 0) -> Excerpt:
    return _cut(_SPEAKERS.get(turn["role"], "Conversation"), turn["text"], start, end)


def _cut(label: str, text: str, start: int = 0, end: int = 0) -> Excerpt:
    before, sentence, after = text[:start], text[start:end], text[end:]
    if len(before) > CONTEXT:
        before = "… " + before[-CONTEXT:].split(" ", 1)[-1]
    if len(after) > CONTEXT:
        after = after[:CONTEXT].rsplit(" ", 1)[0] + " …"
    return Excerpt(label, before, sentence, after)
