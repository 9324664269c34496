"""Finds dates of birth. Any other date stays, since a report needs its dates."""

import re
from collections.abc import Iterator

from incidents.engine.text.masking.plain import GAP, Plain, Span
from incidents.engine.text.masking.words import LINK, any_of

_DAY = r"(?:\d\d?(?:st|nd|rd|th|er|ᵉʳ|\.|[º°])?|premier|primei?ro|first)"
_MONTH = rf"{any_of('month')}\.?"
_WHOLE = (
    r"(?:\d\d?[./ -]{1,2}\d\d?[./ -]{1,2}(?:\d{4}|\d\d)|\d{4}[./-]\d\d?[./-]\d\d?)(?![./-]?\d)"
    rf"|{_DAY}[ /-]?(?:of |de )?{_MONTH}(?:,?[ /-]?(?:del? )?\d{{4}}|[ /-](?:del? |')?\d\d\b)"
    rf"|{_MONTH} (?:the )?{_DAY},? \d{{4}}|\d{{2,4}} [年년] \d\d? [月월] \d\d?(?: [日号號일])?"
)
_PARTIAL = (
    rf"\d{{8}}\b|{_DAY} ?(?:of |de )?{_MONTH}(?<!\.)|{_MONTH} (?:de )?\d{{4}}"
    rf"|{_MONTH} (?:the )?{_DAY}(?<!\.)(?!\d)|\d{{4}} 年 \d\d? 月|\d\d? 月 \d\d? [日号號]"
    r"|\d\d?/(?:19|20)\d\d\b|\d\d?/\d\d?\b|\d\d?\.\d\d?\.(?!\d)"
)
# A clear cue reaches over a few words, as in "born in Leeds on". A short one does not.
_BORN = re.compile(
    rf"{any_of('birth', 'short for birth')}{LINK}(?P<next>{_WHOLE}|{_PARTIAL}"
    rf"|[a-z-]{{3,12}} (?:de |of )?{_MONTH} (?:de )?\d{{4}})"
    rf"|{any_of('birth')}[^\d.!?。\n{GAP}]{{1,40}}?(?P<near>{_WHOLE})"
    rf"|(?<!\d)(?=\d)(?P<before>{_WHOLE})"
    rf"(?:出?生(?![效成产產活病])|생|(?: in \w{{2,24}})? geboren|[ ,(]{{1,2}}(?:is |was )?my birth"
    r"|[ ,(]{1,2}(?:dob\b|date of birth|geburtsdatum|date de naissance|\w+ de nas?cimi?ento))"
)


def find(plain: Plain) -> Iterator[Span]:
    if re.search(r"\d", plain.folded):
        for match in _BORN.finditer(plain.folded):
            yield Span(*match.span(match.lastgroup or 0), "birth date")
