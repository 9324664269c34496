"""Finds phone, card, account and identity numbers.

Each step blanks what it has settled, so that a date or a sum is never read as part of a number.
A failed checksum saves nothing: a mistyped number still identifies its owner. The libraries settle
where a number ends, what it is called, and the short ones that could be anything.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from stdnum import iban, luhn
from stdnum.br import cpf
from stdnum.es import nif
from stdnum.fi import hetu
from stdnum.in_ import pan
from stdnum.it import codicefiscale
from stdnum.mx import curp, rfc

from incidents.engine.text.masking import phones
from incidents.engine.text.masking.plain import GAP, Plain, Span
from incidents.engine.text.masking.words import LINK, any_of

MAX_LOOKUPS = 30  # in the numbering plans, for one text. Further figures go by their length.
_LETTERED_IDS = (nif, codicefiscale, curp, rfc, pan, hetu)

# Dates, sums and the like, which stay.
_START, _END = r"(?<!\d)(?<!\d[./-])", r"(?![./-]?\d)"
_ALONE = r"(?<![\d+])(?<![\d)][ ./-])"  # not the tail of a longer figure
_DAY, _MONTH, _YEAR = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:19|20)\d\d"
_DATE = (
    rf"{_START}(?:{_YEAR}[./-]{_MONTH}[./-]{_DAY}|(?:{_DAY}[./-]{_MONTH}|{_MONTH}[./-]{_DAY})"
    rf"[./-](?:{_YEAR}|\d\d))"
)
_TECHNICAL = re.compile(
    r"\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]+"  # a UUID, an error
    r"|\b(?![a-f]{2}\d{16})(?=\d*+[a-f][\da-f]*?\d[a-f])[\da-f]{16,}+\b"  # a hash, but no IBAN
    rf"|{any_of('version')}{LINK}(?!0\d)\d[\w.-]*+(?: \(\d+\))?"
    rf"|{any_of('error')}{LINK}[a-z_-]{{0,6}}(?!0[\dx])\d(?:[.-]?\d){{0,7}}+(?![ ./-]?\d)"
)

# Mending what was typed.
_LETTER_FOR_ZERO = re.compile(r"\bo(?=\d{3})|(?<=\d)o{1,3}(?=\d)")
_WRAPPED = re.compile(r"(?<!\d)(?<!\d[ .-])([+0]\d(?:[ -]?\d){1,6})\n(?=\d{3})")

_IBAN = re.compile(r"\b(?=([a-z]{2} ?\d\d(?:[ -]?[a-z\d]){11,32}))")
_IBAN_SHAPE = re.compile(r"[a-z]{2}\d\d(?:[ -]?[a-z]{4})?(?:[ -]?[a-z]{0,3}\d[a-z\d]*+)+")
_AMOUNT = (
    r"(?:[1-9]\d{0,2}(?:(?:[.,']\d{3}){1,5}|(?: \d{3}){1,4}+(?![ -]?\d))"
    r"|[1-9]\d?(?:,\d\d){1,5},\d{3}|[1-9]\d{0,14}|0)(?:[.,]\d\d?)?"
)
_MONEY = re.compile(
    rf"(?<!\d)(?<!\d ){any_of('currency sign')}\.? ?{_AMOUNT}(?![\d-])"
    rf"|{_ALONE}{_AMOUNT} ?(?:de |d')?"
    rf"{any_of('currency sign', 'currency')}(?!'t| ?\d)"
)

# Numbers with a cue. A run is digits with the marks that people put between them.
_RUN = r"(?:\(?\+ ?\(?|\((?=\d{1,5}\)))?\d(?:(?:[ .()/·•-]{1,4}+|(?<=\d{3})_)?\d)"
_CUED = re.compile(
    rf"(?:{any_of('secret')}{LINK}|[*x•]{{4}}[ -]?)(?P<secret>\d{{3,8}}(?![.,]?\d|\w))"
    rf"|{any_of('sort code')}{LINK}(?P<sort>\d(?:[ -]?\d){{3,7}}(?!\d))"
    rf"|{any_of('phone')}{LINK}(?!{_DATE}{_END})(?P<phone>{_RUN}{{6,}}+)"
    rf"|{any_of('own phone')}{LINK}(?!{_DATE}{_END})(?P<local>{_RUN}{{5,}}+)"
)
_CODE_CUE = re.compile(rf"(?P<document>{any_of('document')}){LINK}|{any_of('number')}{LINK}")
# As it is written: groups that hold a digit, and short ones in capitals.
_GROUP = r"(?:[A-Za-z]{0,6}\d[A-Za-z\d]{0,30}+|(?!(?:AI|IA|KI|I|OK|[AP]M|ID)\b)[A-Z]{1,5}\b)"
_CODE = rf"(?:[a-z]{{1,4}}-)?{_GROUP}(?:[ ./-]{_GROUP}){{0,8}}+(?:-[a-z]\b|\([\dA]\))?"
_NEXT_CODE = re.compile(rf"(?![A-Z ]{{0,5}}{_DATE}{_END})({_CODE})")
_NEAR_CODE = re.compile(
    rf"[^\d.!?。;\n{GAP}]{{0,30}}?(?<![\w$€£-])(?=[A-Za-z -]{{0,6}}\d){_NEXT_CODE.pattern}"
)
_NO_CODE = re.compile(
    rf"\d+[.,]\d\d?|(?:[A-Z]+ )?{_YEAR}(?:[ /-]{_YEAR})?(?: [A-Z]{{1,2}})?"
    r"|[1-9]\d{0,2}(?:[ .]?000)+|(?i:gpt|llama|qwen).*"
)

# What is left has no cue, and goes by its shape.
_HARMLESS = re.compile(
    rf"{_DATE}(?:-(?={_DAY}[./]\d)|{_END})|(?<=-)\d\d?\.\d\d?\.{_YEAR}"  # a date, or two
    r"|(?<!\d)\d\d?(?::\d\d){1,2}(?:\.\d+)?(?!\d)"  # a time
    rf"|{_ALONE}(?:{_YEAR}[ /-]{{1,3}}){{1,30}}{_YEAR}(?![ ./-]?\d)"
    rf"|{_ALONE}{_YEAR}(?P<gap> ?)(?:0[1-9]|1[0-2])(?P=gap)[0-3]\d(?![ ./-]?\d)"  # 20240315
    rf"|{_ALONE}{_AMOUNT} ?(?:de |d')?{any_of('unit')}"
    rf"|{any_of('sum')}{LINK}{_AMOUNT}(?![ ./-]?\d)"
    r"|(?<![\d,])[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?!\d)"
    # A version has a part of one digit, and a phone number has none but its first.
    rf"|{_START}(?<!\+)(?!0\d)(?:\d{{1,4}}\.)+\d(?:\.\d+)+(?: \(\d+\))?"
    rf"|{_START}{_YEAR}\.{_MONTH}\.{_DAY}\.\d{{1,4}}{_END}"
    rf"|{_START}\d{{2,3}}/\d{{2,3}} ?- ?\d{{2,3}}/\d{{2,3}}{_END}"  # blood pressures
)
_LETTERED = re.compile(
    r"\b(?<!\d:)(?:[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|[XYZ]-?\d{7}-?[A-Z]"
    r"|\d\d?[. ]?\d{3}[. ]?\d{3}(?:-?[A-Z]|-[a-z])"
    r"|[A-Z]{3}\.\d{4}(?:-\d{4,5}){3}|[A-Z]{1,4}[.-]?\d{7,30}[A-Z]?|\d{17}[Xx])\b(?!-\d)"
    r"|\b[A-Z]\d{6}\([\dA]\)|(?<=[京沪粤苏浙川鲁豫鄂湘闽津渝] )[A-Z]·?(?=.{0,3}\d)[A-Z\d]{5,6}\b"
    r"|(?P<unsure>\b(?=[A-Za-z]{0,6}\d)(?=[\d-]{0,17}[A-Za-z])(?:\d{6}-)?[A-Za-z\d]{4,20}\b)"
)
_FIGURE = re.compile(rf"(?<!\d){_RUN}{{6,}}+")
_QUANTITY = re.compile(
    r"(?![6-9]\d\d \d\d[1-9] 000$)[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000"
    r"|[1-5]?\d\d?(?:\.\d{3}){2}|[1-9]\d? \d{3} \d{3}"  # sums
    r"|(?!1[3-9]\d{9}$)[1-9]\d*00000|[1-9]\d{3,4}000"  # round ones
    r"|[1-9]\d*000 ?- ?[1-9]\d*000"
    r"|(?!0\d|\d{3,5}\.\d{4}$|\d{3}\.\d{6,7}$)\d+\.\d+(?:[ /-]+\d{1,2}(?:\.\d+)?)*"  # decimals
    rf"|[1-9]\d?\.(?:\d{{1,3}}|{_YEAR})\.\d+(?: \(?\d+)?"  # versions
)
_AFFIX = re.compile(r"\b(?!TEL|ERR|[EV]$)[A-Z]{1,4}-?$")
_ID_SHAPE = re.compile(r"\d{3}-\d\d-\d{4}|\d{1,3}(?:\.\d{3}){2,}-\d\d?")
_LOCAL = re.compile(
    r"[2-9]\d{2,3}(?:-|[ .](?!19|20))\d{4}|[2-9]\d\d[ -]\d\d[ -]\d\d|\(?0.{7,}|\(.+"
)
_EXTENSION = re.compile(rf",? ?(?:x|{any_of('extension')}\.? ?)\d{{1,5}}\b")
_JOINT = re.compile(r" ?/ ?| - | (?=\()|\. ")
_TRAILER = re.compile(rf"[,:]\d\d?(?!\d)| ?{any_of('currency sign', 'currency', 'unit')}(?! ?\d)")
_SPELT = re.compile(rf"{any_of('digit')}(?:[ ,-]{{1,2}}{any_of('digit')}){{6,}}+")
_SPELT_IN_CHINESE = re.compile("[〇零一幺二三四五六七八九](?:[ -]?[〇零一幺二三四五六七八九]){7,}+")


def find(plain: Plain) -> Iterator[Span]:
    for pattern in _SPELT, _SPELT_IN_CHINESE:
        yield from (Span(*match.span(), "phone") for match in pattern.finditer(plain.folded))
    if re.search(r"\d", plain.folded):
        for span in _Reading(plain).spans:
            extension = span.label == "phone" and _EXTENSION.match(plain.folded, span.end)
            yield span._replace(end=extension.end()) if extension else span


class _Reading:
    """One pass of each step over a text. `rest` is what no step has settled yet."""

    def __init__(self, plain: Plain) -> None:
        self.text, self.rest = plain.text, plain.folded
        self.spans: list[Span] = []
        self.lookups = 0
        if not re.search(r"\d\D{0,4}\d\D{0,4}\d", self.rest):
            return
        self._spare(_TECHNICAL)
        self.rest = _LETTER_FOR_ZERO.sub(lambda match: "0" * len(match[0]), self.rest)
        self.rest = _WRAPPED.sub(r"\1 ", self.rest)
        self._settle(_IBAN, self._iban)
        self._spare(_MONEY)
        self._settle(_CUED, self._cued)
        written = self._as_written()
        self._settle(_CODE_CUE, lambda cue: self._code(cue, written))
        self._settle(_LETTERED, self._lettered, self._as_written())
        if _FIGURE.search(self.rest):
            self._spare(_HARMLESS)
        for match in _FIGURE.finditer(self.rest):
            self.spans += filter(None, (self._figure(*part) for part in self._split(match)))

    def _spare(self, pattern: re.Pattern[str]) -> None:
        self.rest = pattern.sub(lambda match: GAP * len(match[0]), self.rest)

    def _settle(
        self, pattern: re.Pattern[str], read: Callable[[re.Match[str]], Span | None], text: str = ""
    ) -> None:
        pieces, at = [], 0
        for span in filter(None, map(read, pattern.finditer(text or self.rest))):
            if span.start < at:
                continue
            self.spans.append(span)
            pieces += [self.rest[at : span.start], GAP * (span.end - span.start)]
            at = span.end
        self.rest = "".join(pieces) + self.rest[at:]

    def _as_written(self) -> str:
        return re.sub(f"[^{GAP}]+", lambda match: self.text[slice(*match.span())], self.rest)

    def _may_look_up(self) -> bool:
        self.lookups += 1
        return self.lookups <= MAX_LOOKUPS

    def _iban(self, match: re.Match[str]) -> Span | None:
        code = match[1]
        if _digits(code) < 10 or (code[2] == " " and self.text[match.start()].islower()):
            return None
        if self._may_look_up():
            for word in re.finditer(r"\w+", code):
                if word.end() >= 15 and iban.is_valid(code[: word.end()], check_country=False):
                    return Span(match.start(), match.start() + word.end(), "number")
        shape = _IBAN_SHAPE.match(code)
        if shape and _digits(shape[0]) >= 12:
            return Span(match.start(), match.start() + shape.end(), "number")
        return None

    def _cued(self, match: re.Match[str]) -> Span | None:
        kind = match.lastgroup or ""
        start, end = match.span(kind)
        if kind in ("secret", "sort"):
            return Span(start, end, "number")
        start, end = self._split(match, kind)[0]  # any others need no cue
        least = 6 if kind == "local" else 7  # "call 116 123" is a helpline
        return Span(start, end, "phone") if _digits(self.rest[start:end]) >= least else None

    def _code(self, cue: re.Match[str], written: str) -> Span | None:
        """The code after a cue. A document's name reaches over a few words, "account" does not."""
        match, least = _NEXT_CODE.match(written, cue.end()), 5
        if match and _digits(match[1]):
            is_named = cue["document"] or re.search(r". (?:num\w*|n[or]|id)\b", cue[0])
            least -= bool(is_named) + bool(cue["document"] and re.search("[A-Z]", match[1])) * 2
        elif not (cue["document"] and (match := _NEAR_CODE.match(written, cue.end()))):
            return None
        start, end = match.start(1), self._without_trailer(*match.span(1))
        code = written[start:end]
        if _digits(code) < least or len(code) < 4 or _NO_CODE.fullmatch(code):
            return None
        return None if _TRAILER.match(self.rest, end) else Span(start, end, "number")

    def _lettered(self, match: re.Match[str]) -> Span | None:
        code = match[0]
        if match["unsure"]:
            if len(code) < 9 or _digits(code) < 4:
                return None
            is_dense = code.isupper() and _digits(code) >= 6 and not re.search(r"\dT\d{4}", code)
            if not (is_dense or (self._may_look_up() and _is_id(code))):
                return None
        return Span(*match.span(), "number")

    def _split(self, match: re.Match[str], group: str | int = 0) -> list[tuple[int, int]]:
        """Part "0171 5550123/030 5550124" in two, but not "0171/5550123"."""
        start, end = match.span(group)
        end = self._without_trailer(start, end)
        parts = []
        for joint in _JOINT.finditer(self.rest, start, end):
            before = _digits(self.rest[max(start, joint.start() - 24) : joint.start()])
            after = _digits(self.rest[joint.end() : min(end, joint.end() + 24)])
            if (before >= 8 and after >= 7) or (joint[0] == ". " and before >= 7):
                parts.append((start, joint.start()))
                start = joint.end()
        return [*parts, (start, end)]

    def _without_trailer(self, start: int, end: int) -> int:
        """Leave out a card's expiry, a time or a sum that follows a number after a space."""
        head, _, last = self.rest[start:end].rpartition(" ")
        is_expiry = re.fullmatch(rf"{_MONTH}/(?:20)?\d\d", last)
        is_trailer = is_expiry or (len(last) < 7 and _TRAILER.match(self.rest, end))
        return start + len(head) if is_trailer and _digits(head) >= 9 else end

    def _figure(self, start: int, end: int) -> Span | None:
        figure = self.rest[start:end]
        digits = _digits(figure)
        if digits < 7:
            return None
        letters = _AFFIX.search(self.text, max(0, start - 6), start)
        if digits > 7 and letters and figure[0].isdigit():
            return Span(letters.start(), end, "number")
        if _QUANTITY.fullmatch(figure):
            return None
        if "+" in figure or figure.startswith("00"):
            return Span(start, end, "phone") if digits > 7 else None
        if _is_a_series(figure):
            return None
        if digits < 9 and not _ID_SHAPE.fullmatch(figure):
            return self._short_figure(start, end)
        is_id = _ID_SHAPE.fullmatch(figure)
        if digits > 13 or is_id:
            check = re.match(r"-?[a-z]\b", self.rest[end : end + 3])
            return Span(start, end + (check.end() if check else 0), "number")
        if not self._may_look_up() or phones.is_valid(figure):
            return Span(start, end, "phone")
        has_checksum = cpf.is_valid(figure) or luhn.is_valid(re.sub(r"\D", "", figure))
        is_phone = digits < 13 and (figure[0] in "0(" or not (has_checksum or figure.isdigit()))
        return Span(start, end, "phone" if is_phone else "number")

    def _short_figure(self, start: int, end: int) -> Span | None:
        """Seven or eight digits are a local number, unless they are a range such as 500-1000."""
        figure = self.rest[start:end]
        groups = re.findall(r"\d+", figure)
        if figure.isdigit():
            return Span(start, end, "number")
        is_range = all(group.endswith("0" if "-" in figure else "00") for group in groups)
        if is_range or (min(map(len, groups)) < 2 and figure[0] != "0"):
            return None
        if _LOCAL.fullmatch(figure):
            return Span(start, end, "phone")
        if _digits(figure) < 8 or re.search("[./]", figure):
            return None
        is_phone = not self._may_look_up() or phones.is_valid(figure, phones.SHORT_REGIONS)
        return Span(start, end, "phone") if is_phone else None


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _is_a_series(figure: str) -> bool:
    """Whether it counts upwards, as steps and scores do."""
    if not re.fullmatch(r"[1-9]\d?(?: [1-9]\d?)+", figure):
        return False
    return all(int(first) < int(second) for first, second in pairwise(figure.split()))


def _is_id(code: str) -> bool:
    return any(kind.is_valid(code) for kind in _LETTERED_IDS)
