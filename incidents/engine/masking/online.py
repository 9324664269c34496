"""Finds email addresses, handles, personal links and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from incidents.engine.masking.plain import LETTER, UNSPACED, Plain, Span
from incidents.engine.masking.words import LINK, any_of

_WORD = rf"(?:{LETTER}|[\d_])"
_AT = r" ?[(\[{<] ?(?:at|arroba|arobase|@) ?[)\]}>] ?| arr?obase | arroba "
_DOT = r" ?[(\[{<] ?(?:dot|punto|ponto|punkt|point|\.) ?[)\]}>] ?| (?:dot|punto|ponto|punkt|point) "
_ENDING = r"(?:com|org|net|edu|gov|example|co|uk|de|fr|es|pt|br|cn|mx|io)\b"
_PROVIDER = r"(?:gmail|googlemail|hotmail|outlook|yahoo|icloud|proton(?:mail)?|gmx|qq)\b"
_DOMAIN = rf"(?:[\w-]{{1,63}}+(?:\.|{_DOT})){{1,5}}{LETTER}{{2,24}}"
_EMAIL = re.compile(
    rf"(?<!{_WORD})(?:{_WORD}{{1,64}}+(?:[.+%'-]{{1,2}}|{_DOT})){{0,6}}{_WORD}{{1,64}}+[.-]?"
    rf"(?:(?:@|{_AT}| ?@ ){_DOMAIN}| @(?={_PROVIDER}|[\w.-]{{1,63}}\.{_ENDING}){_DOMAIN}"
    rf"|@[\w-]{{2,63}}+(?:,|\. | \. ){_ENDING}|@{_PROVIDER}|@(?:[\w-]{{1,63}}\.)+xn--[\w-]+"
    rf"| at (?:[\w-]{{2,30}}+(?:{_DOT})){{1,3}}{_ENDING}"
    rf"| at {_PROVIDER}\.{_ENDING}(?!/)(?:\.{_ENDING})?)"
    rf"|(?<!{UNSPACED}){UNSPACED}{{1,12}}+@[\w-]{{1,63}}+\.{UNSPACED}{{2,3}}"
    rf"|(?:(?![是箱件系]){UNSPACED}){{1,4}}@(?:[a-z\d-]{{1,63}}+\.){{1,4}}{_ENDING}"
)
_MAY_HOLD_EMAIL = re.compile(r"[@(\[{< ](?:(?<=@)|at ?[)\]}>]|ar+ob|dot |p[ou]n[tk]\w |at \w+\.\w)")
_HANDLE = re.compile(
    rf"(?<![a-z\d@*#$!])@(?:{LETTER}{_WORD}{{2,30}}+(?:[.-]{_WORD}{{1,30}}+){{0,3}}"
    rf"|\d{{1,9}}{LETTER}{{3}}{_WORD}{{0,30}}|{UNSPACED}{{2,12}}(?: \d{{1,6}}\b)?)"
    r"|(?<![\w/])u/[\w-]{3,30}|\b[a-z][\w.]{2,30}#\d{4}\b"
)
# A plain word after "Instagram" is seldom a handle, so there it must hold a digit or a joint.
_ODD_WORD = (
    r"(?=[a-z]{0,30}+(?:[\d_]|\.[a-z\d]{1,30}+[\d_.]))[a-z][\w.-]{2,40}[a-z\d]|\d{5,11}(?<!000)\b"
)
_CUED_HANDLE = re.compile(
    rf"(?<![a-z])(?:{any_of('network')}{LINK}(?<![a-z])(?P<odd>{_ODD_WORD})"
    rf"|{any_of('handle')}{LINK}(?<![a-z])(?P<named>{_ODD_WORD}|[a-z]{{2,30}}\.[a-z]{{2,30}}"
    r"|(?<=[:\"'] )[a-z]{3,30}\b|(?<=[:\"'])[a-z]{3,30}\b))"
)
_LINK = re.compile(
    r"(?<![\w./-])(?:https?://)?[a-z\d-]{1,63}+(?:\.[a-z\d-]{1,63}+){1,5}(?::\d{2,5})?[/?]"
    rf"(?:(?<=/){UNSPACED}{{1,20}}|(?!{UNSPACED})[^\s<>\"\[\]()\0,。、])*+"
)
_PROFILE = re.compile(
    r"[?#].*=|/[@~]|/(?:u|in|users?|profiles?|perfil|profil|people|members?|share|chat|c|s|d)/."
    r"|/(?=[\w-]{0,40}\d)\w{16}|/\d{7}|\b(?:(?:facebook|fb|instagram|twitter|x|tiktok|github"
    r"|snapchat|weibo|vk|pinterest|venmo|onlyfans|patreon|douyin)\.com|(?:t|wa|m|paypal|line)\.me"
    r"|linktr\.ee|twitch\.tv|threads\.net|discord\.gg)/."
)
_IP = re.compile(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)"
    r"|(?<!\w)[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}(?<!:)(?![\w:])"
)
_MAY_HOLD_IP = re.compile(r"\d[.:]|::")
_VERSION_CUE = re.compile(rf"{any_of('version')}{LINK}$")


def find(plain: Plain) -> Iterator[Span]:
    text = plain.folded
    if _MAY_HOLD_EMAIL.search(text):
        yield from (Span(*match.span(), "email") for match in _EMAIL.finditer(text))
    if "@" in text or "#" in text or "u/" in text:
        yield from (Span(*match.span(), "handle") for match in _HANDLE.finditer(text))
    for match in _CUED_HANDLE.finditer(text):
        yield Span(*match.span(match.lastgroup or 0), "handle")
    if "/" in text or "=" in text:
        for match in _LINK.finditer(text):
            link = match[0].rstrip(".;:!?'")
            if _PROFILE.search(link[:300]):
                yield Span(match.start(), match.start() + len(link), "link")
    if _MAY_HOLD_IP.search(text):
        yield from (Span(*m.span(), "address") for m in _IP.finditer(text) if _is_ip_address(m))


def _is_ip_address(match: re.Match[str]) -> bool:
    try:
        ipaddress.ip_address(match[0])
    except ValueError:
        return False
    before = match.string[max(0, match.start() - 24) : match.start()]
    if re.search(r"\bip(?:v[46])?\b", before):
        return True
    # Four short numbers are as often a version.
    return sum(map(str.isalnum, match[0])) >= 7 and not _VERSION_CUE.search(before)
