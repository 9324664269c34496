"""Masking the names that only the built-in model finds. Until then no one gets masked text."""

import re
from collections.abc import Sequence

from django.db.models import QuerySet

from incidents.assessment.assessing import each_alone_on_failure
from incidents.engine.encoding import reader
from incidents.engine.text.masking import mask_names
from incidents.models import Report
from incidents.models.masked import BEING_MASKED
from incidents.reports import masking, remasking
from incidents.reports.masking import Texts

Places = dict[str, list[tuple[int, int]]]  # by key, as in `Texts`
_CONVERSATION = "transcript"


def mask(reports: QuerySet[Report]) -> None:
    """Finish the masking of those reports that are owed it."""
    remasking.mend(reports)
    if found := list(masking.with_words(reports.filter(BEING_MASKED))):
        reader.load()  # if it cannot load, there is no point in trying each report
        each_alone_on_failure(_mask, found)


def mask_about(report: Report, text: str) -> str:
    """Mask a summary or title of a report, by the rules and by the built-in model."""
    [reading] = reader.load().read([masking.mask_added(report, text)])
    return mask_names([reading.text], [reading.names], _kept(report))[0]


def _kept(report: Report) -> list[str]:
    """The names to keep. An unrouted report's product, if it is one word, is among them."""
    typed = [report.product] if len(report.product.split()) == 1 else []
    return [*masking.public_names(report), *typed]


def _mask(reports: Sequence[Report]) -> None:
    by_rules = {report: remasking.by_rules(report) for report in reports}
    passages = [_passages(report, texts) for report, texts in by_rules.items()]
    readings = iter(reader.load().read([text for own in passages for text in own.values()]))
    finished = {}
    for (report, texts), own in zip(by_rules.items(), passages, strict=True):
        found: Places = {key: list(next(readings).names) for key in own}
        found |= _in_turns(report, texts, found.pop(_CONVERSATION, []))
        places = [found.get(key, []) for key in texts]
        known = masking.masked_names(report) if report.masked.is_ready else []
        masked = mask_names(list(texts.values()), places, _kept(report), known)
        finished[report] = dict(zip(texts, masked, strict=True))
    remasking.finish(finished)


def _script(report: Report, texts: Texts) -> tuple[str, list[int]]:
    turns = enumerate(report.transcript)
    return reader.script([{**turn, "text": texts[f"{_CONVERSATION}.{at}"]} for at, turn in turns])


def _passages(report: Report, texts: Texts) -> Texts:
    """What the model reads. If no name is masked, assessing asks for the same and costs no pass."""
    apart = {key: text for key, text in texts.items() if not key.startswith(_CONVERSATION)}
    whole = apart | {_CONVERSATION: _script(report, texts)[0]}
    return {key: text for key, text in whole.items() if re.search(r"[^\W\d_]", text)}


def _in_turns(report: Report, texts: Texts, names: list[tuple[int, int]]) -> Places:
    """Give each turn the names that were found in its part of the conversation."""
    places = {}
    for at, first in enumerate(_script(report, texts)[1] if names else []):
        key = f"{_CONVERSATION}.{at}"
        last = first + len(texts[key])
        within = ((max(start, first), min(end, last)) for start, end in names)
        places[key] = [(start - first, end - first) for start, end in within if start < end]
    return places
