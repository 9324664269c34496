"""Picks a group's working title from the sentences in which its reports state their problem."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from incidents.engine.encoding import reader
from incidents.engine.encoding.encoder import Encoder
from incidents.themes import THEMES

LENGTH = 90
MAX_SOURCES = 20  # of a group's reports, the most typical
MAX_LINES = 20  # of one whole report
BEST_WORDS = 8  # a shorter line says too little, and a longer one is slow to scan
STATED_EDGE = 0.05  # for a line of the sentence that the reader chose
TERM_EDGE = 0.06  # for each of the group's first three terms that a line holds

_END = re.compile(r"[.!?]+\s|\.{2,}|[;；。！？\n]|(?<=[a-z]{2})\.(?=[A-Z])|\s[-–—]\s")
_CONCESSION = re.compile(r"^.*?\s(?:but|pero)\s(?=(?:\S+\s+){4})", re.I)  # "It is fun, but …"
_CLAUSE_END = re.compile(r"[,:]\s+|[，،]|\s\(|\)\s|\s(?=(?:and|but|because|y)\s)", re.I)
_LEAD_IN = re.compile(r"^(?:(?:and|but|so|also|because|however|pero|y)\b|[^\w$€£\[¿\"“]+)+", re.I)
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|\S*\w")


class Source(NamedTuple):
    sentence: str
    is_quote: bool = False  # from a conversation: it shows the problem, and does not name it
    text: str = ""  # the whole report, whose other sentences may say it better


def title(
    sources: Sequence[Source],
    theme: str,
    terms: Sequence[str],
    centre: np.ndarray,
    encoder: Encoder,
) -> str:
    """Give the line that best names the problem, or else the title of the group's theme.

    The most typical source comes first. Each line is read alone, as a triager reads it.
    """
    named = THEMES[theme].title if theme in THEMES else ""
    said = [source.sentence for source in sources if not source.is_quote]
    if not said:
        lead = named or "In a conversation"
        return f"{lead}: “{_shortened(sources[0].sentence, LENGTH - len(lead) - 4)}”"
    stated = [line for sentence in said for line in _lines(sentence)]
    read = reader.load().read([*stated, *_lines(sources[0].text)[:MAX_LINES]])
    fit = [r.text for r in read if (theme in r.themes if named else r.themes)]
    fit = fit or [r.text for r in read[: len(stated)] if named and r.kind == THEMES[theme].kind]
    if not fit:
        return named or _shortened(said[0], LENGTH)
    merits = encoder.encode(fit) @ centre / np.linalg.norm(centre)
    return fit[
        int(np.argmax(merits + [_edge(line, terms[:3] if len(said) > 2 else ()) for line in fit]))
    ]


def _edge(line: str, terms: Sequence[str]) -> float:
    """Favour a whole line of a good length, in the words that the group shares."""
    misfit = abs(np.log(max(len(_WORD.findall(line)), 1) / BEST_WORDS)) + line.endswith("…")
    return float(TERM_EDGE * sum(term in line.lower() for term in terms) - 0.1 * misfit)


def _lines(text: str) -> list[str]:
    """Cut text into sentences, and one that is too long into runs of clauses."""
    lines = []
    for part in _END.split(text):
        part = _CONCESSION.sub("", part)
        breaks = list(_CLAUSE_END.finditer(part)) if len(part) > LENGTH else []
        ends = [*(found.start() for found in breaks), len(part)]
        for at, start in enumerate([0, *(found.end() for found in breaks)]):
            end = max((end for end in ends[at:] if end - start <= LENGTH), default=ends[at])
            line = _shortened(_LEAD_IN.sub("", part[start:end]).rstrip(" .,:!-。"), LENGTH)
            lines.append(line.capitalize() if line.isupper() else line[:1].upper() + line[1:])
    return [line for line in lines if line]


def _shortened(line: str, length: int) -> str:
    line = " ".join(line.split())
    return line if len(line) <= length else line[: length - 1].rsplit(" ", 1)[0] + "…"
