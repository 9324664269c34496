"""Tries a language model against the encoder, on a small set of invented reports."""

import csv
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from incidents.engine.clustering import grouping
from incidents.engine.clustering.corpus import Corpus
from incidents.engine.clustering.reference import reference_of
from incidents.engine.clustering.scoring import Score, bcubed
from incidents.engine.encoding import reader
from incidents.engine.encoding.encoder import Encoder
from incidents.engine.language_model import matching, reading
from incidents.engine.language_model.chat import Chat, TooSlow, Unusable
from incidents.engine.language_model.reading import Answer
from incidents.themes import THEMES

# Reading begins with one report, and takes more at once for as long as the model keeps up.
SIZES = (1, 8, 39)
MAX_BATCH = 50  # for a model that manages the last of those
MIN_ANSWERED = 0.85
MAX_FAILURES = 4
MATCHED_AT_ONCE = 24
# To be clearly better, a model must score this much, and make at most this share of the errors.
MIN_SCORE = 0.8
MAX_ERROR_SHARE = 0.7
MAX_FALSE_ALARMS = 2
MAX_PRECISION_LOST = 0.02


@dataclass(frozen=True)
class Case:
    problem: str
    themes: list[str]  # any of these is right as the main one
    is_danger: bool
    text: str


@dataclass(frozen=True)
class Comparison:
    encoder: float
    model: float
    is_used: bool


@dataclass(frozen=True)
class Result:
    comparisons: dict[str, Comparison]  # for summaries, themes, dangers and matching
    batch: int  # the most reports that it should read at once
    fault: str  # why its last unusable answer was so


def cases() -> list[Case]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return [Case(name, themes.split(), bool(danger), text) for name, themes, danger, text in rows]


def run(chat: Chat, encoder: Encoder) -> Result:
    """Raises `Unavailable` if the server is. A model that only babbles gets a result."""
    known = cases()
    texts = [case.text for case in known]
    found, batch, fault = _read(chat, texts)
    said = [found.get(at, Answer("", "", (), None)) for at in range(len(known))]
    built_in = reader.load().read(texts)
    summaries = [answer.summary for answer in said]
    alone = _grouped(known, _settled(encoder, texts, [""] * len(texts)))
    helped = _grouped(known, _settled(encoder, texts, summaries))
    lines = [summary or text for summary, text in zip(summaries, texts, strict=True)]
    can_match = sum(map(bool, summaries)) >= MIN_ANSWERED * len(known)
    matched = _grouped(known, _matched(chat, lines, batch)) if can_match else Score(0, 0, 0)
    listed = [answer.danger is not None for answer in said]
    false_alarms = sum(is_on and not c.is_danger for c, is_on in zip(known, listed, strict=True))
    match = _compare(alone.f1, matched.f1, _is_as_precise(matched, alone))
    summary = _compare(alone.f1, helped.f1, _is_as_precise(helped, alone))
    comparisons = {
        # Matching goes by the summaries, so where it is good, they are too.
        "summaries": Comparison(alone.f1, helped.f1, summary.is_used or match.is_used),
        "themes": _compare(
            _themed(known, [(item.kind, item.themes) for item in built_in]),
            _themed(known, [(answer.kind, answer.themes) for answer in said]),
        ),
        "dangers": _compare(
            _alarmed(known, [item.is_urgent for item in built_in]),
            _alarmed(known, listed),
            false_alarms <= MAX_FALSE_ALARMS,
        ),
        "matching": match,
    }
    return Result(comparisons, batch, fault)


def _compare(encoder: float, model: float, is_safe: bool = True) -> Comparison:
    is_better = model >= MIN_SCORE and 1 - model < MAX_ERROR_SHARE * (1 - encoder)
    return Comparison(encoder, model, is_better and is_safe)


def _is_as_precise(score: Score, than: Score) -> bool:
    """F1 can be bought by lumping. A very precise encoder is not held against the model, though."""
    return score.precision >= min(than.precision, 0.85) - MAX_PRECISION_LOST


def _read(chat: Chat, texts: list[str]) -> tuple[dict[int, Answer], int, str]:
    """The answers, the size of batch that the model manages, and its last fault."""
    found: dict[int, Answer] = {}
    sizes, proven, start, failures, fault = list(SIZES), 1, 0, 0, ""
    while start < len(texts) and failures < MAX_FAILURES:
        size = sizes.pop(0) if sizes else proven
        batch, answered = texts[start : start + size], {}
        try:
            answered = reading.read(chat, [{"text": text} for text in batch], THEMES)
        except (Unusable, TooSlow) as error:
            if isinstance(error, TooSlow) and size == proven:
                raise
            fault = str(error)
        if len(answered) >= MIN_ANSWERED * len(batch):
            proven = size
        elif size > proven:
            sizes = []
            continue
        else:
            failures += 1
        found |= {start + at: answer for at, answer in answered.items()}
        start += size
    return found, MAX_BATCH if proven == SIZES[-1] else proven, fault


def _matched(chat: Chat, lines: list[str], batch: int) -> list[Hashable]:
    """Match in rounds, as a site does. A report that is not placed stays alone."""
    groups: list[tuple[str, list[int]]] = []
    size, failures = min(matching.batch_for(batch), MATCHED_AT_ONCE), 0
    for start in range(0, len(lines), size):
        listed = [
            matching.Candidate(title, matching.spread([lines[at] for at in own]))
            for title, own in groups
        ]
        try:
            found = matching.match(chat, lines[start : start + size], listed)
        except (Unusable, TooSlow):
            failures += 1
            if failures == MAX_FAILURES:
                break
            continue
        for group in found.groups:
            own = [start + at for at in group.reports]
            if group.incident is None:
                groups.append((group.title, own))
            else:
                groups[group.incident][1].extend(own)
        for one, into in found.merges:
            groups[into][1].extend(groups[one][1])
            groups[one][1].clear()
        groups = [group for group in groups if group[1]]
    labels = {at: label for label, (_, own) in enumerate(groups) for at in own}
    return [labels.get(at, -1 - at) for at in range(len(lines))]


def _settled(encoder: Encoder, texts: list[str], summaries: list[str]) -> list[Hashable]:
    given = np.array([bool(summary) for summary in summaries])[:, None]
    corpus = Corpus(texts, encoder.encode(texts), summaries, encoder.encode(summaries) * given)
    return list(grouping.settle(corpus, np.full(len(texts), -1), reference_of(encoder)).tolist())


def _grouped(known: list[Case], labels: list[Hashable]) -> Score:
    return bcubed([case.problem for case in known], labels)


def _themed(known: list[Case], said: Sequence[tuple[str, Sequence[str]]]) -> float:
    """The share of kinds and main themes that are right."""
    right = sum(
        (kind in {THEMES[name].kind for name in case.themes})
        + (bool(own) and own[0] in case.themes)
        for case, (kind, own) in zip(known, said, strict=True)
    )
    return right / (2 * len(known))


def _alarmed(known: list[Case], listed: list[bool]) -> float:
    """The F1 of a list of dangers."""
    found = sum(case.is_danger and is_on for case, is_on in zip(known, listed, strict=True))
    return 2 * found / (sum(listed) + sum(case.is_danger for case in known))
