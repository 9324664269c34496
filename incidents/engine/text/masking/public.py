"""Tells a helpline's or an organisation's contact from a person's, in text meant for the public.

It goes by the text alone. A comparison with reports would let a refusal confirm a guess at what a
reporter has masked.
"""

import re
from collections.abc import Iterator, Sequence

from phonenumbers import PhoneNumberType, convert_alpha_characters_in_number

from incidents.engine.text.masking import phones, report
from incidents.engine.text.masking.plain import Plain, Span
from incidents.engine.text.masking.words import any_of, listed

_NO_PERSONS = {PhoneNumberType.TOLL_FREE, PhoneNumberType.SHARED_COST, PhoneNumberType.UAN}
_ROLES = listed("role")
_HELPLINE = re.compile(any_of("helpline"))
_CONTACT = re.compile(any_of("contact"))
_LEADS_TO = re.compile(rf"(?:[^\w.!?]|\b\d{{1,6}}\b|{any_of('leading', 'linking')}\.?)*+")
_HELP_PAGE = re.compile(
    r"(?!.*(?:@|token|key=|user|email|ticket|request|/share/))"
    r".*\b(?:help|support|faq|safety|crisis|contact|articles)\b.*"
)
_KEYPAD_LETTERS = re.compile(r"[ -][A-Z]{4}\b")  # as in 1-800-662-HELP
_TOWN = re.compile(r",? ?(?:[^\W\d]+[, ]{1,2}){0,3}")


def personal(text: str, keep: Sequence[str]) -> Iterator[Span]:
    """The details in a text that may be a person's. `keep` names its organisation and product."""
    own = {word for name in keep for word in _names(Plain(name).folded)}
    at, cue = 0, ""
    for span in report.find([text], (), keep)[0]:
        before = Plain(text[max(at, span.start - 120) : span.start]).folded
        after = Plain(text[span.end : span.end + 40]).folded
        # A cue holds for a list of contacts, and from a street to its postcode.
        goes_on = _LEADS_TO.fullmatch(before) or (
            span.label == "address" and _TOWN.fullmatch(before)
        )
        cue = _cue(before, after, own) or (cue if goes_on else "")
        detail = Plain(text[span.start : span.end]).folded
        if span.label == "phone" and (letters := _KEYPAD_LETTERS.match(text, span.end)):
            detail += convert_alpha_characters_in_number(letters[0])
        if not _is_public(detail, span.label, cue, own):
            yield span
        at = span.end


def _names(name: str) -> set[str]:
    """How a name may be written in an address: run together, or by its first word."""
    words = re.findall(r"\w+", name)
    return {word for word in ("".join(words), " ".join(words), *words[:1]) if len(word) > 3}


def _cue(before: str, after: str, own: set[str]) -> str:
    """Whose contact the words around it say it is: a known helpline's, or some organisation's."""
    called = "|".join(map(re.escape, own)) or "(?!)"
    by_name = re.compile(rf"\b(?:call|ring|phone|contact|reach|write to) (?:{called})\b")
    for kind, pattern in ("helpline", _HELPLINE), ("contact", _CONTACT), ("contact", by_name):
        if any(_LEADS_TO.fullmatch(before, match.end()) for match in pattern.finditer(before)):
            return kind
        if re.match(rf" ?\((?:the |our )?{pattern.pattern}", after):
            return kind
    return ""


def _is_public(detail: str, label: str, cue: str, own: set[str]) -> bool:
    if label in ("phone", "number"):
        return _is_public_number(detail, label, cue)
    if label == "email":
        mailbox, _, domain = detail.partition("@")
        return _is_role(mailbox, own) or bool(_HELPLINE.fullmatch(domain.partition(".")[0]))
    if label == "handle":
        return _is_role(detail, own)
    if label == "link":
        profile = re.fullmatch(r"(?:https?://)?[\w.-]+/@?([\w.-]+)/?", detail)
        return bool(_HELP_PAGE.fullmatch(detail) or (profile and _is_role(profile[1], own)))
    return label == "address" and bool(cue)


def _is_public_number(figure: str, label: str, cue: str) -> bool:
    """A service number is no person's. Any other needs a cue, and a mobile a known helpline's."""
    if re.search(r"[a-z]|^\d{3}-\d\d-\d{4}$", figure):
        return False
    digits = re.sub(r"\D", "", figure)
    if len(digits) < 7:  # a short code, which was masked for following the word "number"
        return bool(cue) or digits.startswith("116")
    kinds = set(phones.kinds(figure))
    if label == "number" and not kinds:
        return False
    is_mobile = PhoneNumberType.MOBILE in kinds
    if re.fullmatch(r"(?!800)[6-9]\d{4} ?\d{5}", figure):  # Indian mobiles drop their 0
        return cue == "helpline"
    if PhoneNumberType.TOLL_FREE in kinds or (kinds & _NO_PERSONS and not is_mobile):
        return True
    return cue == "helpline" or (cue == "contact" and not is_mobile)


def _is_role(mailbox: str, own: set[str]) -> bool:
    """Whether it is made only of words such as "support", and the organisation's name."""
    words = "|".join(map(re.escape, sorted(_ROLES | own, key=len, reverse=True)))
    return bool(re.fullmatch(f"(?:{words}){{1,4}}", re.sub(r"[\W_]", "", mailbox)))
