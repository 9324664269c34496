"""Finds the terms that set each group of reports apart."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import log

from incidents.engine.text.masking import LABEL

MAX_TERMS = 6
MIN_LIFT = 2.5  # how much commoner a term must be in its group than elsewhere

_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]+|[\w\u0900-\u0e7f]+(?:'\w+)?|[^\w\s]")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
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


def distinguishing(
    groups: Mapping[int, Sequence[int]], texts: Sequence[str]
) -> dict[int, list[str]]:
    """Give each group of rows its terms, against all the rows."""
    terms = [_terms(text) for text in texts]
    everywhere = Counter(term for row in terms for term in row)
    found = {}
    for label, rows in groups.items():
        within = Counter(term for row in rows for term in terms[row])
        found[label] = _best_terms(_weights(within, len(rows), everywhere, len(texts)), within)
    return found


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
