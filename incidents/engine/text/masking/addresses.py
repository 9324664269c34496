"""Finds street addresses, postcodes and coordinates."""

import re
from collections.abc import Iterator

from incidents.engine.text.masking.names import CAPITALISED, FUNCTION_WORDS, is_rare
from incidents.engine.text.masking.plain import GAP, LETTER, Plain, Span, fold
from incidents.engine.text.masking.words import LINK, any_of

_WORD = rf"{LETTER}{{1,24}}+(?:['-]{LETTER}{{1,24}}+){{0,3}}\.?"
_COUNTED = rf" ?{any_of('unit', 'currency', 'currency sign')}"
_NUMBER = r"(?:\d\.\d{3}|\d{1,5})[a-z]?(?:[/-]\d{1,4}[a-z]?){0,2}\b"
_NUMBERED = rf",? (?:(?:n[º°o]?|numero|num|km|д|дом|#)\.? ?[º°]? ?)?(?:{_NUMBER}|s/n\b)"
_PARTICLES = r"(?:(?:d[aeiou]s?|de[lmnr]|l[aeo]s?) |[dl]'){0,2}"
_NAME = rf"{CAPITALISED}\.?(?: {_PARTICLES}{CAPITALISED}){{0,3}}"
_FLAT = rf"{any_of('flat')}\.? ?#? ?(?:\d{{1,4}}[a-z]?|[a-z]\d{{0,3}})\b"

# A street, known by the word for its kind. `_street` then asks for a name or a cue.
_STREET = re.compile(
    rf"(?<![\w$€£.,])(?:{_FLAT},? |{any_of('flat')} (?=\d{{1,4}}/))?(?:"
    rf"{_NUMBER},? (?P<english>(?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}?"
    rf"(?:(?P<sure>{any_of('street')})|{any_of('maybe street')}))"
    r"(?: (?:[ns][ew]|[nsew]|north|south|east|west)(?=[,.\n]|$))?"
    # In "612 34 56 78, Calle Mayor 15" the street has a number of its own.
    rf"|(?!(?<=\d\d \d\d )\d\d, ){_NUMBER}(?: ?bis| ?ter)?,? "
    rf"(?!(?:calle|via|camino) (?:{_WORD} ){{0,3}}{_WORD},? \d{{1,3}}[a-z]?\b)"
    rf"(?:(?P<rue>{any_of('street after number')})|{any_of('maybe street after number')})\.? "
    rf"{_PARTICLES}(?P<french>\d\d? {any_of('month')}(?: \d{{4}})?|{_WORD})"
    rf"|{any_of('street before name')}\.? \d{{1,3}} ?[a-z]?(?: sur)?,? "
    r"(?:#|n[oº°]?\.?) ?\d{1,4}[a-z]?(?: ?- ?\d{1,3})?"
    rf"|{any_of('street before name')}\.? ?"
    rf"(?P<latin>(?:(?:des )?\d\d?\.? (?:de )?)?(?:{_WORD} ){{0,5}}{_WORD}){_NUMBERED}"
    r"|(?P<german>(?:(?:alte|neue|obere|untere|gro(?:ß|ss)e|kleine)r? |\w{3,20}er (?=land|haupt))?"
    rf"(?:(?:dr|st|prof)\.-)?(?:{_WORD}(?<!\.)[ -]"
    r"(?=str|allee|platz|weg|gasse|ring|chaussee|damm|ufer)"
    r"|[\w-]{3,30}?)(?:stra(?:ß|ss)e|str\b\.?|weg|platz|gasse|allee|damm|ufer|chaussee|steig|pfad"
    r"|graben|markt|kamp|(?:(?<=en|er|.-)|(?<=\w{3}er ))(?<!fer)ring|straat|laan|gracht"
    r"|plein|kade|dijk|singel|dreef|steeg|gatan|vej))"
    rf" ?{_NUMBER}(?: [a-d](?=[,.\n]|$))?"
    rf"|(?:p\.? ?o\.? box|postfach|apartado|caixa postal|quadra|sq[ns]|manzana|gran via)"
    r" \d{1,6}\b"
    rf")(?!{_COUNTED}|[.,:]\d\d\b)"
)
_REST_OF_NAME = re.compile(
    rf"(?: {_PARTICLES}{CAPITALISED}){{1,3}}|(?: {LETTER}{{2,20}}){{1,2}}(?=,? \d{{5}}\b)"
    rf"|(?: (?:d[eu]s? |la )?(?!(?i:{any_of('function')})){LETTER}{{4,20}}(?:-{LETTER}{{2,20}})?)"
    r"{1,2}(?=[,.\n]| à |$)"
)
_FLATS = re.compile(
    rf"(?:[, /(-]{{1,3}}(?:{_FLAT}|#\d{{1,4}}[a-z]?\b|\d\d?-\d\b|{any_of('door')}"
    rf"|\d\d?(?:\.|nd|rd|th|st|eme|er|e|o)? ?{any_of('floor')}"
    r"|\d\d?\.?[ºª°](?: ?(?:\d[ºª]?|[a-hª])\b)?)){1,6}"
)
_ESTATE = rf"(?i:{any_of('estate')})\.? {_PARTICLES}{_NAME}"
_ESTATE_AFTER = re.compile(rf"[, -]{{1,3}}{_ESTATE}")
_ESTATE_BEFORE = re.compile(rf"{_ESTATE}(?:,? (?i:{_FLAT})){{0,3}}[,\n] ?$")
_HAN = r"[^\W\d_a-z在是到住址于於的为為了给給我他她它说說往寄送去从]"
_ROOM = (
    rf"(?:{_HAN}{{0,8}}? [a-z]?\d{{0,5}}(?:-\d{{1,4}})? "
    "(?:号楼|号院|单元|[号號栋棟幢座塔楼樓层室弄巷组期]))"
)
_EASTERN = re.compile(
    rf"{_HAN}{{1,24}}(?:路|街|道|巷|弄|胡同|村|[小社一二三四五六东西南北]区|园|園|苑|[厦廈]|公寓|广场|新城|家园|中心|[里庄湾城府庭居坊镇])"
    r"(?:[一二三四五六七八九]段| \d 段|[特甲乙])?"
    rf"(?:(?= [a-z]?\d| [a-z] [座栋]){_ROOM}{{1,6}}|[一二三四五六七八九十百]{{1,5}}[号號]"
    r"| \d\d?-\d\d?-\d{3,4})"
    r"(?: \d{3,4}\b)?"
    rf"|\b(?=\d{{1,3}} (?:[栋棟幢]|号楼|单元))\d{{1,3}} \w\w?{_ROOM}{{1,3}}(?: \d{{3,4}}\b)?"
    rf"|{_HAN}{{1,12}}[市区町]{_HAN}{{0,8}} \d\d?(?:-| 丁目 )\d{{1,3}}(?:-| 番 )\d{{1,3}}(?: 号)?"
    r"|\b\d{1,4},? شارع [ء-ي]{2,20}|شارع(?: [ء-ي]{2,20}){1,3},? (?:رقم |مبنى )?\d{1,4}\b"
    r"|(?:मकान|फ्लैट|प्लॉट|गली) (?:नंबर|नं\.?|संख्या) ?\d{1,4}(?:[/-]\d{1,4})?"
)

# A street with no such word is known by a cue before it, or by a postcode and town after it.
_CUE = re.compile(rf"{any_of('home')}{LINK}")
_HOUSE = r"\d{1,4}[a-zA-Z]?\b(?![.,:/-]?\d)"
_PLACE = rf"(?:{_HOUSE},? {_NAME}|{_NAME},? (?!(?:19|20)\d\d){_HOUSE})(?!(?i:{_COUNTED}))"
_CUED = re.compile(
    rf"{_PLACE}|\d{{4,5}}(?= {CAPITALISED})|(?:{_NAME},? ){{1,2}}(?i:{any_of('street')})"
    rf"|(?i:{any_of('street before name')})\.? {_PARTICLES}{_NAME}"
)
_GERMAN_PLACE = re.compile(
    rf"(?<=[a-z,:] )(?:Am|Im|Zu[mr]|(?:An|Auf|In|Hinter|Vor|Unter) de[rmn]) {_NAME} "
    r"\d{1,3}[a-z]?(?=[,)\n]|\.(?!\d)|$| in [A-Z])"
)
_BEFORE_POSTCODE = re.compile(
    rf"\b({_PLACE})(?:[,\n ]{{1,3}}(?:in |à )?[A-Z]{{0,2}}-?|.{{2,24}} )$"
)
_STATE = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ALN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]"
    "|T[NX]|UT|V[AT]|W[AIVY]"
)
_POSTCODE_ALONE = re.compile(
    r"\b[A-Z]{1,2}\d[A-Z\d]? ?\d(?![GMKT]B|[AP]M)[ABD-HJLNP-UW-Z]{2}\b"  # British
    r"|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|\b[ACDEFHKNPRTV-Y]\d\d [A-Z]\d[A-Z\d]{2}\b"  # Canadian, Irish
    r"|(?<![\d-])\d{5}-(?!000|500)\d{3}(?![\d-])"  # Brazilian
    rf"|(?:(?<=[a-z], )|(?<=[a-z] ))(?:{_STATE}) \d{{5}}(?:-\d{{4}})?\b"
    rf"|(?:(?<![\d-])\d{{4}}-\d{{3}}|(?:(?<=, |D-)(?<!\d{{4}}, )|(?<=\n)|(?<= in ))\d{{5}}(?<!000)"
    r"|(?<![\w.,-])(?:\d\d-\d{3}(?<!00)"  # Polish, Dutch
    r"|(?!19|20)\d{4} ?(?!AI|KI|[AP]M|[GMKT]B|M[GL]|I[UE])[A-Z]{2})"
    rf"|(?<=[ (])(?<!rror |hler |reur |erro |[Cc]ode |\d{{3}}, )(?<!\d )\d{{5}}(?<!00))"
    rf"(?= {CAPITALISED})(?!(?i:{_COUNTED}))"
)
_AFTER_TOWN = re.compile(
    rf"\b(?:in|à|en|em|de|aus) {_NAME}(?:,? \(?)(\d{{5}})(?<!000)(?![ .,/-]?\d|\w|(?i:{_COUNTED}))"
)
_COORDINATES = re.compile(r"(?<![\d.])-?\d\d?\.\d{4,15}°?(?: ?[ns])?, ?-?\d{1,3}\.\d{4,15}")
_POSTCODE = (
    r"(?:\d\d\.?\d{3}-\d{3,4}|\d{2,4}-\d{3,4}|\d{4,6}|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}"
    r"|[a-z]\d{4}[a-z]{0,3}|[a-z]\d[a-z] ?\d[a-z]\d)\b"
)
_CUED_POSTCODE = re.compile(
    rf"{any_of('postcode')}(?:{LINK}|(?<=\w{{5}})[^\d.!?\n{GAP}]{{1,20}}(?=\d{{5}}))({_POSTCODE})"
)
_AFTER_STREET = re.compile(
    rf"[.,\n (-]{{1,4}}(?:(?:in|à|en|em) )?(?:{_PARTICLES}{CAPITALISED}\.?[,\n (/-]{{1,3}}){{0,5}}"
    rf"(?!(?:19|20)\d\d\b(?! {CAPITALISED}))(\d{{4}} ?[A-Z]{{2}}\b|(?i:{_POSTCODE}))"
    rf"(?![ ./-]?\d|(?i:{_COUNTED}))"
    r"|,? (?:[a-z]{2,20},? ){0,3}([a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}\b|\d{5}(?=[,.\n]|$))"
)
_ACCENTED = re.compile("[á-ÿ]")
_LEAD = re.compile(r"\b(?:at|to|is|was|on|outside|address:?) $")
_ALSO_WORDS = ("via", "largo", "camino", "plaza", "paseo", "ronda", "privada", "cerrada", "ul ")
_NO_STREET = re.compile(
    r"(?:arbeits|park|sitz|speicher|studien|super|um|halb|hin|vor|aus)(?:pl|we|ma)"
)
_SURE = re.compile(r"calle|rua|avenida|[\w-]+(?:str|gasse|allee)")


def find(plain: Plain) -> Iterator[Span]:
    folded = plain.folded
    # The listed words have no accents. "À" keeps its own, or it would be the English article.
    text = _ACCENTED.sub(lambda small: fold(small[0]), plain.text)
    cued = (_CUED.match(text, cue.end()) for cue in _CUE.finditer(folded))
    streets = [match.span() for match in cued if match]
    if not (streets or re.search(r"\d", folded)):
        return
    streets += (span for match in _STREET.finditer(folded) if (span := _street(plain, match)))
    streets += (match.span() for match in _GERMAN_PLACE.finditer(text))
    others = [match.span() for match in _POSTCODE_ALONE.finditer(text)]
    others += (match.span(1) for match in _CUED_POSTCODE.finditer(folded))
    others += (match.span(1) for match in _AFTER_TOWN.finditer(text))
    for start, _ in others:
        if match := _BEFORE_POSTCODE.search(text, max(0, start - 70), start):
            streets.append(match.span(1))
    if not folded.isascii():
        streets += (match.span() for match in _EASTERN.finditer(folded))
    for start, end in streets:
        for tail, read in (_FLATS, folded), (_ESTATE_AFTER, text), (_FLATS, folded):
            end = more.end() if (more := tail.match(read, end)) else end
        if estate := _ESTATE_BEFORE.search(text, max(0, start - 70), start):
            start = estate.start()
        yield Span(start, end, "address")
        if postcode := _AFTER_STREET.match(text, end):
            others.append(postcode.span(postcode.lastindex or 0))
    others += (match.span() for match in _COORDINATES.finditer(folded))
    yield from (Span(start, end, "address") for start, end in others)


def _street(plain: Plain, match: re.Match[str]) -> tuple[int, int] | None:
    """Tell "12 Mill Lane" from "2 stars either way", by its capitals or by what is around it."""
    start, end = match.span()
    before = plain.folded[max(0, start - 40) : start]
    is_street = any(len(before) - cue.end() < 5 for cue in _CUE.finditer(before))
    is_citation = before.endswith(" et ") and match[0].startswith("al.")
    if is_citation or " ring" in plain.text[start:end]:  # "or ring 999"
        return None
    is_street |= bool(re.match(r",? \d{5}\b", plain.folded[end : end + 8]))
    if match["french"]:
        is_street |= bool(match["rue"]) or plain.text[match.start("french")].isupper()
        more = _REST_OF_NAME.match(plain.text, end)
        end = more.end() if more else end - match[0].endswith(".")
    elif match["english"]:
        words = plain.text[slice(*match.span("english"))].split()
        is_named = not any(word[0].islower() for word in words[: -1 if match["sure"] else None])
        is_led = bool(match["sure"] and _LEAD.search(before)) and FUNCTION_WORDS.isdisjoint(
            words[:-1]
        )
        is_led |= bool(match["sure"]) and is_rare(words[-2].lower())
        is_street |= (is_named and "Google" not in words) or is_led
    elif kind := "latin" if match["latin"] else "german" if match["german"] else "":
        name = plain.text[slice(*match.span(kind))]
        is_named = not name.islower() or all(map(is_rare, match[kind].split()))
        is_named &= not (plain.text.startswith(_ALSO_WORDS, start) or _NO_STREET.match(match[0]))
        is_street |= is_named or bool(_SURE.match(match[0]) and name.count(" ") < 3)
    else:
        is_street = True
    return (start, end) if is_street else None
