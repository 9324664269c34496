"""Finds street addresses, postcodes and coordinates."""

import re
from collections.abc import Iterator

from incidents.engine.masking.names import CAPITALISED
from incidents.engine.masking.plain import LETTER, Plain, Span
from incidents.engine.masking.words import LINK, any_of

_WORD = rf"{LETTER}{{1,24}}+(?:['-]{LETTER}{{1,24}}+){{0,3}}\.?"
_NUMBER = r"\d{1,5}(?:[a-z]|[/-]\d{1,4}[a-z]?)?\b"
_FLAT = rf"{any_of('flat')}\.? ?#? ?(?:\d{{1,4}}[a-z]?|[a-z]\d{{0,3}})\b"
_FLATS = (
    rf"(?:[, -]{{1,3}}(?:{_FLAT}|#\d{{1,4}}[a-z]?\b"
    r"|\d\d?\.?[ºª°] ?(?:(?:esq|dto|dcha|izq|izda|andar|piso)\w{0,6}|\d?[a-hª]\b)?)){0,3}"
)
_HAN = r"[^\W\d_a-z在是到住址于於的为為了给給我他她它说說和往寄送去从]"
_STREET = re.compile(
    rf"(?<![\w$€£.,])(?:{_FLAT},? )?(?:"
    # The words between the number and the kind of street must be a name, or follow a cue.
    rf"{_NUMBER},? (?P<english>(?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}?"
    rf"(?:(?P<sure>{any_of('street')})|{any_of('maybe street')}))(?: [ns][ew]\b)?"
    rf"|{_NUMBER}(?: bis| ter)?,? {any_of('street after number')}\.? "
    rf"(?:d[eu]s? |l[ae]s? |[dl]'){{0,2}}(?P<french>{_WORD})"
    rf"|{any_of('street before name')}\.? ?(?P<latin>(?:\d\d? de )?(?:{_WORD} ){{0,4}}{_WORD}),? "
    rf"(?:(?:n[º°o]?|numero|д|дом|#)\.? ?[º°]? ?)?{_NUMBER}(?! ?{any_of('unit', 'currency')})"
    rf"|{any_of('street before name')}\.? \d{{1,3}} ?[a-z]? "  # Colombian
    rf"(?:#|no\.?) ?\d{{1,3}}[a-z]? ?- ?\d{{1,3}}"
    rf"|(?P<german>(?:{_WORD}[ -](?=str|allee|platz|weg|gasse)|[\w-]{{3,30}}?)"
    rf"(?:stra(?:ß|ss)e|str\b\.?|weg|platz|gasse|allee|damm|ufer|straat|laan|gracht|gatan|vej))"
    rf" ?{_NUMBER}"
    rf"|(?:p\.? ?o\.? box|postfach|apartado|caixa postal) \d{{1,6}}\b"
    rf"){_FLATS}"
)
_EASTERN = re.compile(
    rf"{_HAN}{{2,20}}(?:路|街|大道|巷|弄|胡同|村|小区|花园|苑|大厦)"
    r"(?:[一二三四五六七八九]段| \d{1,4} [段巷弄]){0,3}"
    r"(?: [a-z]?\d{1,5} (?:号楼|号院|[号號栋棟幢座楼樓层室]|单元)){1,5}(?: \d{3,4}\b)?"
    rf"|{_HAN}{{1,12}}[市区町]{_HAN}{{0,8}} "
    rf"\d{{1,2}}(?:-| 丁目 )\d{{1,3}}(?:-| 番 )\d{{1,3}}(?: 号)?"
)
_CUE = re.compile(rf"{any_of('home')}{LINK}")
_CUED = re.compile(
    rf"(?:{_NUMBER},? {CAPITALISED}(?: {CAPITALISED}){{0,2}}"
    rf"|{CAPITALISED}(?: de[rmn]?)?(?: {CAPITALISED}){{0,2}},? "
    rf"\d{{1,3}}[a-z]?\b(?![.,]?\d| [a-z]{{4}}))"
)
_ON_ITS_OWN = re.compile(
    r"\b[A-Z]{1,2}\d[A-Z\d]? ?\d(?![GMKT]B|[AP]M)[ABD-HJLNP-UW-Z]{2}\b"  # British
    r"|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|(?<![\d-])\d{5}-(?!000|500)\d{3}(?![\d-])"  # Canadian, Brazilian
    r"|(?<=[a-z], )[A-Z]{2} \d{5}(?:-\d{4})?\b"
    rf"|(?<![\d-])\d{{4}}-\d{{3}}(?= {CAPITALISED})"
    rf"|\b{CAPITALISED}(?: de[rmn]?)?(?: {CAPITALISED}){{0,2}} \d{{1,3}}[a-z]?"
    rf"(?=[,\n] ?\n?\d{{4,5}} {CAPITALISED} ?(?:[.,\n]|$))"
    r"|(?<![\d.])-?\d\d?\.\d{4,15}°?(?: ?[NS])?, ?-?\d{1,3}\.\d{4,15}"
)
_POSTCODE = r"(?:\d{5}-\d{3,4}|\d{2,4}-\d{3,4}|\d{4,6}|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2})\b"
_CUED_POSTCODE = re.compile(rf"{any_of('postcode')}{LINK}({_POSTCODE})")
_AFTER_STREET = re.compile(
    rf"[.,\n (-]{{1,4}}(?:(?:in|à|en|em) )?(?:{CAPITALISED}[,\n -]{{1,3}}){{0,4}}"
    rf"(?:[A-Z]{{2,3}},? )?(?!(?:19|20)\d\d\b)(\d{{4}} ?[A-Z]{{2}}\b|(?i:{_POSTCODE}))(?![ ./-]?\d)"
    r"|,? (?:[a-z]{3,20},? ){0,2}([a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2})\b"
)
_REST_OF_NAME = re.compile(rf"(?: (?:d[eu]s? |la )?{CAPITALISED}){{1,3}}")
_LEAD = re.compile(r"\b(?:at|to|is|was|on|outside|address:?) $")


def find(plain: Plain) -> Iterator[Span]:
    if not re.search(r"\d", plain.folded):
        return
    places = [span for match in _STREET.finditer(plain.folded) if (span := _street(plain, match))]
    places += (match.span() for match in _ON_ITS_OWN.finditer(plain.text))
    cued = (_CUED.match(plain.text, cue.end()) for cue in _CUE.finditer(plain.folded))
    places += (match.span() for match in cued if match)
    if not plain.folded.isascii():
        places += (match.span() for match in _EASTERN.finditer(plain.folded))
    following = [_AFTER_STREET.match(plain.text, end) for _, end in places]
    places += (match.span(match.lastindex or 0) for match in following if match)
    places += (match.span(1) for match in _CUED_POSTCODE.finditer(plain.folded))
    yield from (Span(start, end, "address") for start, end in places)


def _street(plain: Plain, match: re.Match[str]) -> tuple[int, int] | None:
    """Tell "12 Mill Lane" from "2 stars either way", by its capitals or by what leads up to it."""
    start, end = match.span()
    before = plain.folded[max(0, start - 40) : start]
    is_cued = any(len(before) - cue.end() < 5 for cue in _CUE.finditer(before))
    if match["french"]:
        more = _REST_OF_NAME.match(plain.text, match.end("french"))
        return start, max(end - match[0].endswith("."), more.end() if more else 0)
    if match["english"]:
        words = plain.text[slice(*match.span("english"))].split()
        is_named = not any(word[0].islower() for word in words[: -1 if match["sure"] else None])
        is_led = bool(match["sure"] and _LEAD.search(before)) and "the" not in words
        return (start, end) if (is_named and "Google" not in words) or is_led or is_cued else None
    for kind in "latin", "german":
        if match[kind]:
            name = plain.text[slice(*match.span(kind))]
            is_sure = re.match(r"calle|rua|avenida|[\w-]+str", match[0]) and name.count(" ") < 3
            is_named = not name.islower() and not plain.text.startswith(("via", "largo"), start)
            return (start, end) if is_named or is_sure or is_cued else None
    return start, end
