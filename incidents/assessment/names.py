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

_LETTER = re.compile(r"[^\W\d_]")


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
    """Each turn of a conversation is read alone: in the whole, the model misses more names."""
    by_rules = {report: remasking.by_rules(report) for report in reports}
    worded = [text for own in by_rules.values() for text in own.values() if _LETTER.search(text)]
    found = {reading.text: reading.names for reading in reader.load().read(worded)}
    finished = {}
    for report, texts in by_rules.items():
        places = [found.get(text, []) for text in texts.values()]
        known = masking.masked_names(report) if report.masked.is_ready else []
        masked = mask_names(list(texts.values()), places, _kept(report), known)
        finished[report] = dict(zip(texts, masked, strict=True))
    remasking.finish(finished)
