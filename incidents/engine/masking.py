"""Replaces personal details in a report by short labels such as [email]."""

import ipaddress
import re
from collections.abc import Callable, Sequence

LABELS = ("email", "phone", "name", "address", "number", "link", "handle", "birth date", "hidden")
LABEL = re.compile(rf"\[(?:{'|'.join(LABELS)})\]")
MOST_PASSES = 4
MOST_NAMES = 30

# Masking runs inside the intake request. Every repeat below is therefore bounded, or can only
# start at the edge of a word, which keeps the time linear on hostile input.
_UPPER = "A-ZÀ-ÖØ-ÞĄĆČĐİŁŘŚŞŠŹŻŽΑ-ΩЁА-Я"
_LETTER = r"[^\W\d_]"
# Scripts from Hebrew onwards attach particles to a name, or put no spaces between words.
_SPACED = r"[^\W\u0590-\u1dff\u2000-\uffff]"
_NEVER_A_NAME = (
    r"(?!(?i:i|it|he|she|we|they|you|the|a|an|and|but|or|so|not|no|now|is|was|has|had|in|on|to|of"
    r"|for|at|as|my|this|that|who|when|what|how|why|if|still|always|never|also|just|even|very"
    r"|wrong|spelled|spelt|being|used|mentioned|shown|different|incorrect|ai|app|team|support"
    r"|y|e|o|el|la|de|en|que|por|con|pero|una?|et|mais|und|aber|nicht|falsch|mal)\b(?!['’][A-Z]))"
)
_ANY_WORD = rf"{_NEVER_A_NAME}{_LETTER}{{2,24}}+(?:-{_LETTER}{{2,24}}+)?"
_PROPER = rf"{_NEVER_A_NAME}[{_UPPER}](?:['’]{_LETTER})?{_LETTER}{{1,24}}+(?:-{_LETTER}{{2,24}}+)?"
_SURNAMES = (
    rf"(?: (?:(?:de|del|la|van|von|der|da|dos|bin|al|[{_UPPER}]\.) ){{0,2}}{_PROPER}){{0,3}}"
)
# After a weak cue a word in capitals is more likely shouting than a name.
_NAME = rf"(?![{_UPPER}]{{2}}){_PROPER}{_SURNAMES}"
_RELATIVES = (
    r"(?-i:(?!(?:My|Our) [A-Z]))"  # in a headline every word looks like a name
    r"(?:my|our|mi|nuestr[oa]|mon|ma|meine?|meu|minha|mi[oa]) (?:\d{1,2}[ -]years?[ -]old )?"
    r"(?:daughter|son|child|kid|wife|husband|partner|mother|mom|mum|father|dad|sister|brother"
    r"|niece|nephew|grand\w{2,8}|aunt|uncle|cousin|friend|colleague|boss|manager|neighbou?r"
    r"|doctor|therapist|teacher|student|patient|hij[oa]|espos[oa]|marido|madre|padre|herman[oa]"
    r"|amig[oa]|fille|fils|femme|mari|tochter|sohn|frau|mann|filh[oa]|figli[oa])"
    r"(?:['’]s name is| is called| named| se llama|,)?"
)
_MONTH = rf"{_LETTER}{{3,10}}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_DATE = (
    rf"\d{{1,4}}[./-]\d{{1,2}}[./-]\d{{1,4}}|{_DAY} (?:of |de )?{_MONTH},? (?:de )?\d{{4}}"
    rf"|{_MONTH} {_DAY},? \d{{4}}"
)
_CODE = r"(?=[A-Z .-]{0,8}\d)[A-Z\d]{1,24}+(?:[ ./-](?:\d[A-Z\d]{0,23}+|[A-Z]\b(?<!I|A))){0,6}\b"
_LINKING_WORD = r"(?i:number|no|nr|n[úu]mero|is|was|es|est|ist|é|on|el|le|am)"
_IS = rf"[ .:#]{{1,3}}(?:{_LINKING_WORD}[ .:#]{{1,3}}){{0,3}}"
_FLAT = r"(?:,? (?i:apt|apartment|flat|suite|unit)\.? ?#?\w{1,5}\b)?"
_NOT_A_FIGURE = re.compile(
    r"\d{1,3}(?:[ .]000){2,}|\d{1,3}(?:\.\d{3}){2}|(?:(?:19|20)\d\d[ -]*)+"  # a sum, years
    r"|\d+\.\d+(?:[ -]+\d+(?:\.\d+)?)*"  # decimals, then versions
    r"|(?:[1-9]\d?\.\d\d?|\d{3}\.\d)\.\d+(?:\.\d+)?(?: \(?\d+)?"
)
_AMOUNT_OR_TIME = re.compile(r"[,:/]\d| ?(?:[$€£%]|(?i:usd|eur|dollars|mg|ml)\b)")
_PROFILE = re.compile(
    r"[?#].*=|/[@~]|/(?:u|in|users?|profiles?|people|share|chat|c|s|d)/|/(?=[\w-]{0,40}\d)\w{16}"
    r"|(?:\b(?:facebook|instagram|twitter|x|tiktok|github|snapchat)\.com|\b(?:t|wa)\.me)/.",
    re.IGNORECASE,
)


def _figure(match: re.Match[str]) -> str:
    """Tell phone and account numbers from dates, sums and versions."""
    figure = match[0]
    if _AMOUNT_OR_TIME.match(match.string, match.end()):
        figure = figure.rpartition(" ")[0]  # as where a card's expiry follows its number
    digits = sum(map(str.isdigit, figure))
    is_international = figure.startswith("+")
    # Seven digits are a local number, unless they are a round range such as 500-1000.
    if re.fullmatch(r"[2-9]\d\d-\d{4}", figure) and not figure.endswith("00"):
        return "[phone]" + match[0][len(figure) :]
    if match["date"] or digits < 9 - is_international or _NOT_A_FIGURE.fullmatch(figure):
        return match[0]
    is_id = digits > 12 or re.fullmatch(r"\d{3}-\d\d-\d{4}|[\d.]{11}-\d\d", figure)
    return ("[number]" if is_id and not is_international else "[phone]") + match[0][len(figure) :]


def _ip_address(match: re.Match[str]) -> str:
    try:
        ipaddress.ip_address(match[0])
    except ValueError:
        return match[0]
    before = match.string[max(0, match.start() - 16) : match.start()].lower()
    digits = sum(map(str.isalnum, match[0]))
    # Four short numbers are as often a version, so they need a cue.
    is_address = re.search(r"\bip", before) or (digits >= 7 and not re.search("vers|build", before))
    return "[address]" if is_address else match[0]


def _link(match: re.Match[str]) -> str:
    link = match[0].rstrip(".,;:!?)")
    return "[link]" + match[0][len(link) :] if _PROFILE.search(link[:300]) else match[0]


_CUED_NAME = r"\1[name]"
# Each rule: what the text must hold for the rule to be worth running, the pattern, its result.
# Group 1 is a cue that stays in the text.
_RULES: tuple[tuple[str, str, str | Callable[[re.Match[str]], str]], ...] = (
    ("/", r"(?<![\w./-])(?:https?://)?[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,5}/[^\s<>\"\[\]]*", _link),
    (
        r"[@＠]|[(\[]at",
        r"(?<![\w.+%'-])[\w.+%'-]++(?: ?[@＠] ?| ?[(\[]at[)\]] ?)"
        rf"(?:[\w-]{{1,63}}+(?:\.| ?[(\[]dot[)\]] ?)){{1,5}}{_LETTER}{{2,24}}",
        "[email]",
    ),
    (" dot ", r"(?<![\w.])[\w.]++ at \w{2,30} dot (?:com|org|net|edu|co dot uk)\b", "[email]"),
    ("@", rf"(?<![\w@*#$!])@{_LETTER}\w{{2,30}}+(?:\.\w{{1,30}}+){{0,3}}", "[handle]"),
    (
        r"\d",
        r"\b((?i:born|birth(?:day|date)?|d\.?o\.?b|nac[ií]|nacid[oa]|nacimiento|née?|naissance"
        rf"|geboren|geburtsdatum|nasci(?:mento)?){_IS})(?:{_DATE})",
        r"\1[birth date]",
    ),
    (
        r"\d",
        r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2} ?\d[A-Z\d]{2,3}(?: ?[A-Z\d]{4}){0,4}(?: ?\d{1,3})?\b"
        r"|\b[a-z]{2}\d\d[a-z\d]{4}\d{7}[a-z\d]{0,19}\b"  # IBAN
        r"|\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b|\b(?:\d{8}|[XYZ]\d{7})-?[A-Z]\b"  # UK, ES
        r"|\b[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]\b|\b[A-Z]{4}\d{6}[HM][A-Z\d]{7}\b"  # IT, MX
        r"|\b[A-Z]{1,4}[.-]?\d{7,30}[A-Z]?\b|\b[A-Z]{3}\.\d{4}(?:-\d{4,5}){3}\b",
        "[number]",
    ),
    (
        r"\d",
        r"\b((?i:passport|pasaporte|ssn|social security|licen[cs]e|account|cuenta|policy|patient"
        rf"|id|dni|nie|cpf|nhs|sort code){_IS})(?=(?:[A-Z ./-]{{0,3}}\d){{6}})(?!{_DATE}){_CODE}",
        r"\1[number]",
    ),
    (r"\d", r"\b((?i:ending (?:in|with)|terminada en|cvv|cvc|pin is):? )\d{3,6}\b", r"\1[number]"),
    (
        r"\d[.:]|::",
        r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)"
        r"|(?<![\w:])(?i:[\da-f]{1,4}(?::[\da-f]{0,4}){2,7})(?<!:)(?![\w:])",
        _ip_address,
    ),
    (
        r"\d",
        r"(?<![\d$€£¥₹+])(?<![$€£¥₹] )(?<!\d[.,:/-])"
        r"(?:(?P<date>(?:\d{4}[.-]\d\d?[.-]\d\d?|\d\d?[.-]\d\d?[.-]\d{2,4})(?![.-]?\d))"
        r"|(?:\+|\((?=\d{1,5}\)))?\d(?:[ .()\u00a0–-]{0,2}\d){6,}+)",
        _figure,
    ),
    (
        r"\d",
        rf"\b((?i:phone|tel|mobile|cell|whatsapp|tel[ée]fono|m[óo]vil|my number|call me at){_IS})"
        rf"(?!{_DATE})\d(?:[ -]?\d){{6,7}}\b",
        r"\1[phone]",
    ),
    (
        r"\d",
        rf"(?<![\w$€£.])\d{{1,5}}[A-Za-z]?,? (?:(?:[{_UPPER}]|\d\d?)\w{{0,20}}\.? ){{1,3}}"
        r"(?:(?i:street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|terrace|crescent)|Drive|Court"
        rf"|Close|Way|Place|Square|Gardens|Parkway)\b{_FLAT}"
        rf"|(?<=\bat )\d{{1,5}}[a-z]? (?:\w{{1,20}} ){{1,2}}(?:street|road|avenue|lane)\b{_FLAT}"
        rf"|\b\d{{1,4}},? (?i:rue|avenue|boulevard|chemin)(?: (?:de|du|des|la)){{0,2}} "
        rf"{_ANY_WORD}{_SURNAMES}"
        r"|\b(?:(?i:calle|avenida|avda|carrera|paseo|rua|piazza|ulica)|Via|Plaza)\.? "
        rf"(?:{_LETTER}{{1,20}},? ){{1,4}}(?:n[º°o]\.? ?)?\d{{1,4}}\b"
        rf"|\b(?:{_PROPER} Stra(?:ß|ss)e|[{_UPPER}][\w-]{{2,24}}(?:stra(?:ß|ss)e|str\.|weg"
        r"|platz|gasse|straat)) \d{1,4}[a-z]?\b|\b(?i:p\.? ?o\.? box) \d{1,6}\b"
        r"|\b[A-Z]{1,2}\d[A-Z\d]? \d(?![GMKT]B|[AP]M)[A-Z]{2}\b"  # UK postcode
        r"|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b"  # Canadian
        r"|(?<=[a-z], )[A-Z]{2} \d{5}(?:-\d{4})?\b",
        "[address]",
    ),
    (
        r"\d",
        rf"(\b(?i:zip|(?:zip|post|postal) ?code|c[óo]digo postal|code postal|plz){_IS}"
        rf"|\[address\],? (?:{_PROPER},? ){{0,2}})\d{{4,6}}(?:-\d{{3,4}})?\b",
        r"\1[address]",
    ),
    (
        "",
        r"\b((?i:my (?:full |real |first |last )?name(?: is|['’]s|:)|me llamo|mi nombre es"
        r"|je m['’]appelle|mon nom est|ich hei(?:ß|ss)e|mein name ist|mi chiamo|meu nome é|me chamo"
        rf"|меня зовут|اسمي|nama saya) [\"“']?){_ANY_WORD}{_SURNAMES}",
        _CUED_NAME,
    ),
    ("我叫|名字是|名前は", r"(我叫|我的名字是|私の名前は)\w{2,4}(?=です|\W|$)", _CUED_NAME),
    (
        "",
        r"\b((?:(?:Dra?|Mrs?|Ms|Mx|Prof|Sra?|Srta|Mme)\.?|Doctora?|Professor|Nurse|Herr|Señora?"
        rf"|(?i:{_RELATIVES}|(?:someone|man|woman|user|customer) (?:named|called))) ){_NAME}",
        _CUED_NAME,
    ),
    (
        "",
        r"(\b(?i:regards|sincerely|yours truly|best wishes|signed|atentamente|saludos|cordialement"
        r"|grüßen?)[,:]?\s{1,4}|\b(?i:thanks|thank you|cheers|best|gracias)[,!.]? ?\r?\n\s{0,3}"
        rf"|[.!?\n]\s{{0,3}}[-–—~] ?){_NAME}(?=\.?[ \r]{{0,9}}(?:\n|$|,? ?\[))",
        _CUED_NAME,
    ),
)
_COMPILED = [(re.compile(hint), re.compile(pattern), result) for hint, pattern, result in _RULES]


def mask(text: str, hide: Sequence[str] = (), keep: Sequence[str] = ()) -> str:
    """Mask the personal details in one text. See `mask_together`."""
    return mask_together([text], hide, keep)[0]


def mask_together(
    texts: Sequence[str], hide: Sequence[str] = (), keep: Sequence[str] = ()
) -> list[str]:
    """Mask the texts of one report, and the phrases in `hide`. Names in `keep` are no one's."""
    names = [n for text in texts for n in _cued_names(text) if n not in " ".join(keep).split()]
    return [_replace(_mask(t, hide), names[:MOST_NAMES], "[name]", re.NOFLAG) for t in texts]


def details(texts: Sequence[str], hide: Sequence[str] = (), keep: Sequence[str] = ()) -> set[str]:
    """The strings that masking takes out of the texts, as they are written there."""
    found = set()
    for text, masked in zip(texts, mask_together(texts, hide, keep), strict=True):
        first, *stretches = LABEL.split(masked)
        at = len(first)
        for stretch in stretches:
            end = text.find(stretch, at + 1) if stretch else len(text)
            found.add(text[at:end])
            at = end + len(stretch)
    return {detail for detail in found if detail and not LABEL.fullmatch(detail)}


def _cued_names(text: str) -> list[str]:
    return [
        name
        for _, pattern, result in _COMPILED
        if result == _CUED_NAME
        for match in pattern.finditer(text)
        for name in re.findall(_PROPER, match[0][len(match[1]) :])
    ]


def _mask(text: str, also: Sequence[str]) -> str:
    if not text:
        return text
    phrases = sorted({" ".join(p.split()) for p in also if re.search(r"\w", p)}, key=len)[::-1]
    # A new label can bring a cue next to a detail, so masking repeats until nothing changes.
    for _ in range(MOST_PASSES):
        # Single words wait for the rules, which could not find half of an email address.
        masked = _replace(text, [p for p in phrases if " " in p], "[hidden]", re.IGNORECASE)
        masked = _replace(_apply_rules(masked), phrases, "[hidden]", re.IGNORECASE)
        if masked == text:
            break
        text = masked
    return text


def _apply_rules(text: str) -> str:
    names: list[str] = []
    for hint, pattern, result in _COMPILED:
        if not hint.search(text):
            continue
        if result == _CUED_NAME:
            if not (matches := list(pattern.finditer(text))):
                continue
            for match in matches:
                names += re.findall(_PROPER, match[0][len(match[1]) :])
        text = pattern.sub(result, text)
    # A name given once with a cue is still a name where it comes again without one.
    return _replace(text, list(dict.fromkeys(names))[:MOST_NAMES], "[name]", re.NOFLAG)


def _replace(text: str, phrases: Sequence[str], label: str, flags: re.RegexFlag) -> str:
    """Replace whole words only, so that "Ann" spares "cannot", and leave earlier labels whole."""
    if not phrases:
        return text
    found = re.compile(f"({LABEL.pattern})|{'|'.join(map(_whole_words, phrases))}", flags)
    return found.sub(lambda match: match[1] or label, text)


def _whole_words(phrase: str) -> str:
    start = f"(?<!{_SPACED})" if re.match(_SPACED, phrase) else ""
    end = f"(?!{_SPACED})" if re.match(_SPACED, phrase[-1]) else ""
    return start + r"\s++".join(map(re.escape, phrase.split())) + end
