"""Gives each group of reports a working title and the terms that set it apart."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from incidents.engine.text.masking import LABEL

TITLE_LENGTH = 80
MAX_TERMS = 6
MIN_LIFT = 2.5  # how much commoner a term must be in its group than elsewhere
TITLE_SOURCES = 40  # a group's most typical reports

_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]+|[\w\u0900-\u0e7f]+(?:'\w+)?|[^\w\s]")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_SENTENCE_END = re.compile(r"(?<!\bDr)(?<!\bMr)(?<!\bvs)[.!?…]+(?:\s+|$)|\.{2,}|[。！？؟।\n]")
_CLAUSE_END = re.compile(
    r"[,;:]\s+|[，；،]|\s[-–—]\s|\s\(|\)\s|\s(?=(?:but|because|and (?:now|then|it|i|they)|pero)\s)",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"^(?:(?:and|but|so|also|then|plus|because|however|well|ok|okay|anyway|honestly|basically"
    r"|unfortunately|edit|update(?=:)|pero|y)\b[\s,:]*|[^\w$€£\[¿]+)+",
    re.IGNORECASE,
)
_FAULT = re.compile(
    r"n['’]t\b|\b(?:no|not|never|cannot|cant|wont|doesnt|unable|too|only|without|keeps?|wrong|stuck"
    r"|stopped|lost|gone|fail\w*|errors?|refus\w+|ignor\w+|removed|\w*locked|broken?|crash\w*)\b",
    re.IGNORECASE,
)
# Half of a thought, or the writer's reaction in place of the problem.
_ASIDE = re.compile(
    r"^(?:if|when|after|since|which|while|even|of|to|for|with|or|hey)\b[^,]*$"
    r"|\b(?:and|but) (?:when|if)\b|\b(?:stars?|uninstall\w*|recommend|waste|i would|i'd)\b",
    re.IGNORECASE,
)
_STOP_WORDS = """
a about actually after again ago ai all almost already also although always am an and another any
anymore anyone anything app application apps are around as at away back basically be because been
before being both but by came can cannot cant come could did didnt do does doesnt doing done dont
down during each either else especially etc even ever every everything few first for from get gets
getting give given go goes going gonna got had has have having he her here him his how however i
id if im in instead into is isnt it its ive just keep keeps kind know last least less let like
literally little ll lot made make makes making many may maybe me mean might more most much must my
myself need never new no not nothing now of off oh ok okay on once one only or other our out over
own please pretty put quite rather re really said same say saying says see seem seems she should
since so some someone something still such sure take tell than that thats the their them then
there these they thing things think this those though thought through till time times to told too
took tried try trying two u under unless until up upon ur us use used using ve very want wanted
wants was way we well went were what whatever when where whether which while who whole why will
with within without wont would yeah yes yet you your
awful bad best better garbage good great hate horrible love nice star stars stupid sucks terrible
trash useless waste worst
al como con cuando de del el en es esta este esto ha la las le lo los más mi muy para pero por
porque que se si sin su te todo un una y ya au avec ce dans des du elle est et il je les mais ne
pas plus pour qui sur une aber auch das dem den der die ein eine für hat ich ist mich mir mit
nicht und von zu com da em eu isso mas meu não os um uma che di non per dan ini saya tidak yang
в и как меня мне на не но он по с что это я أن إلى على عن في لا ما من هذا
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


@dataclass(frozen=True)
class Description:
    """What a triager reads before opening a group."""

    title: str
    terms: list[str]


def describe(
    groups: Mapping[int, Sequence[int]],
    texts: Sequence[str],
    summaries: Sequence[str],
    vectors: NDArray[np.float32],
) -> dict[int, Description]:
    """Describe each group of rows against all the rows. A missing summary is ""."""
    terms = [_terms(f"{summary}.{text}") for text, summary in zip(texts, summaries, strict=True)]
    everywhere = Counter(term for row in terms for term in row)
    described = {}
    for label, rows in groups.items():
        if not len(rows):
            described[label] = Description("", [])
            continue
        within = Counter(term for row in rows for term in terms[row])
        weights = _weights(within, len(rows), everywhere, len(texts))
        members = vectors[list(rows)]
        closeness = members @ members.mean(axis=0)
        typical = [rows[at] for at in np.argsort(-closeness, kind="stable")]
        sources = [[summaries[row]] for row in typical if summaries[row].strip()][:TITLE_SOURCES]
        sources = sources or [_lines(texts[row]) for row in typical[:TITLE_SOURCES]]
        described[label] = Description(_title(sources, weights), _best_terms(weights, within))
    return described


def _terms(text: str) -> list[str]:
    """Return the distinct words and two-word phrases of a text that could name a problem."""
    found = []
    previous = ""
    for word in _WORD.findall(LABEL.sub(".", text).lower().replace("’", "'")):
        if word >= "\u3040" and _UNSPACED.match(word):
            found += [word[at : at + 2] for at in range(len(word) - 1)]
            word = ""
        elif word in STOP_WORDS or not 1 < len(word) < 30 or "'" in word or word.isdigit():
            word = ""
        else:
            found += [word, f"{previous} {word}"] if previous else [word]
        previous = word
    return list(dict.fromkeys(found))


def _weights(
    within: Counter[str], size: int, everywhere: Counter[str], total: int
) -> dict[str, float]:
    """Weigh a term by the share of the group that uses it, and by its rarity in the rest."""
    weights = {}
    for term, count in within.items():
        # The imagined reports keep this defined where one group is the whole deployment. The floor
        # keeps a misspelling from winning by its rarity.
        elsewhere = max((everywhere[term] - count + 1) / (total - size + 50), 0.005)
        lift = count / size / elsewhere
        # One use in a larger group is mostly chance, and so is a word that no other report has.
        share = (count - 0.85) / size * (0.6 if everywhere[term] == 1 else 1)
        weights[term] = share * log(lift) if lift >= MIN_LIFT else 0
    return weights


def _best_terms(weights: dict[str, float], within: Counter[str]) -> list[str]:
    usable = [term for term, weight in weights.items() if weight]
    least = min(2, max((within[term] for term in usable), default=0))
    usable = [term for term in usable if within[term] >= (2 if " " in term else least)]
    # A phrase says more than its words, and wins where it accounts for much of their use.
    usable.sort(key=lambda term: -weights[term] * (1.8 if " " in term else 1))
    chosen: list[str] = []
    seen: set[str] = set()
    for term in usable:
        stems = set(map(_stem, term.split()))
        if not stems & seen:
            chosen.append(term)
            seen |= stems
        if len(chosen) == MAX_TERMS:
            break
    return chosen


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|ly|s|e)$", "", word)[:6]


def _lines(text: str) -> list[str]:
    """Return the sentences of a text, and the runs of their clauses that fit a title."""
    lines = []
    for sentence in _SENTENCE_END.split(text):
        breaks = list(_CLAUSE_END.finditer(sentence))
        starts = [0, *(found.end() for found in breaks)]
        ends = [*(found.start() for found in breaks), len(sentence)]
        for at, start in enumerate(starts):
            fitting = [end for end in ends[at + 1 : at + 4] if end - start <= TITLE_LENGTH]
            lines += [sentence[start:end] for end in [ends[at], *fitting]]
    return lines if any(map(str.strip, lines)) else [text]


def _title(sources: list[list[str]], weights: dict[str, float]) -> str:
    """Pick the best line of any source. The most typical source comes first, and has an edge."""
    merits: dict[str, float] = {}
    for rank, lines in enumerate(sources):
        for line in map(_tidy, lines):
            if line and line not in merits:
                merits[line] = _merit(line, weights) * (1 - 0.3 * rank / len(sources))
    return max(merits, key=merits.__getitem__, default="")


def _merit(line: str, weights: dict[str, float]) -> float:
    """Favour a whole statement of a fault that holds the group's terms in few words."""
    stems = {_stem(term): weights.get(term, 0) for term in _terms(line) if " " not in term}
    words = max(len(line.split()), len(_UNSPACED.findall(line)) // 2)
    merit = (sum(stems.values()) + 1e-6) / sqrt(words + 6) * min(1, words / 4)
    merit *= 1.4 if _FAULT.search(line) else 1
    return merit * (0.5 if line.endswith("…") or _ASIDE.search(line) else 1)


def _tidy(line: str) -> str:
    line = _LEAD_IN.sub("", " ".join(line.split())).rstrip(" .,;:!-") or line.strip()
    if line.isupper():
        line = line.lower()
    if len(line) > TITLE_LENGTH:
        line = line[: TITLE_LENGTH - 1].rsplit(" ", 1)[0] + "…"
    return line[:1].upper() + line[1:]
