"""Finds email addresses, handles, personal links and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from incidents.engine.text.masking.names import is_rare
from incidents.engine.text.masking.plain import GAP, LETTER, UNSPACED, Plain, Span
from incidents.engine.text.masking.words import LINK, any_of

_WORD = rf"(?:{LETTER}|[\d_])"
_AT_WORD = "arr?obase|arroba|chiocciola|apenstaartje|malpa"
_AT = rf" ?[(\[{{<] ?(?:at|@|{_AT_WORD}) ?[)\]}}>] ?| (?:{_AT_WORD}) "
_DOT_WORD = "dot|punto|ponto|punkt|point|punt|kropka"
_DOT = rf" ?[(\[{{<] ?(?:{_DOT_WORD}|\.) ?[)\]}}>] ?| (?:{_DOT_WORD}) "
_ENDING = r"(?:com|org|net|edu|gov|example|co|uk|de|fr|es|pt|br|cn|mx|io)\b"
_PROVIDER = r"(?:gmail|googlemail|hotmail|outlook|yahoo|icloud|proton(?:mail)?|gmx|qq)\b"
_UPI_BANK = (
    r"(?:ok(?:axis|sbi|icici|hdfcbank)|ybl|ibl|axl|paytm|upi)\b"  # India's payment addresses
)
_DOMAIN = rf"(?:[\w-]{{1,63}}+(?:\.|{_DOT})){{1,5}}{LETTER}{{2,24}}"
_EMAIL = re.compile(
    rf"(?<!{_WORD})(?:{_WORD}{{1,64}}+(?:[.+%'-]{{1,2}}|{_DOT})){{0,6}}{_WORD}{{1,64}}+[.-]?"
    rf"(?:(?:@|{_AT}| ?@ ){_DOMAIN}| @(?={_PROVIDER}|[\w.-]{{1,63}}\.{_ENDING}){_DOMAIN}"
    rf"|@[\w-]{{2,63}}+(?:,|\. | \. ){_ENDING}|@{_PROVIDER}|@{_UPI_BANK}"
    rf"|@(?:[\w-]{{1,63}}\.)+xn--[\w-]+"
    rf"| at (?:[\w-]{{2,30}}+(?:{_DOT})){{1,3}}{_ENDING}"
    rf"| at {_PROVIDER}\.{_ENDING}(?!/)(?:\.{_ENDING})?)"
    rf"|(?<!{UNSPACED}){UNSPACED}{{1,12}}+@[\w-]{{1,63}}+\.{UNSPACED}{{2,3}}"
    rf"|(?:(?![是箱件系]){UNSPACED}){{1,4}}@(?:[a-z\d-]{{1,63}}+\.){{1,4}}{_ENDING}"
)
_MAY_HOLD_EMAIL = re.compile(rf"@|{_AT}|{_DOT}| at \w+\.\w")
_HANDLE = re.compile(
    rf"(?:(?<![a-z\d@*#$!])@|@(?=\w{{2,30}}_\w))(?!everyone\b|here\b)"
    rf"[._]{{0,3}}(?:{LETTER}(?=[\w.]{{2}}){_WORD}{{0,30}}+(?:[.-]{_WORD}{{1,30}}+){{0,3}}"
    rf"|\d{{1,9}}{LETTER}{{3}}{_WORD}{{0,30}}|{UNSPACED}{{2,12}}(?:[ _-][a-z\d_]{{1,12}}\b)?)"
    r"|(?<![\w/])u/[\w-]{3,30}|\b[a-z][\w.]{2,30}#\d{4}\b"
)
_CUED_HANDLE = re.compile(
    rf"(?<![a-z])(?P<my>{any_of('my')} )?(?:{any_of('network')}|(?P<named>{any_of('handle')}))"
    rf"(?:[ -](?:{any_of('handle')}|name|account|id|user|tag))?"
    rf"(?: (?:de|do|no|na|en|on|for|sur|bei|auf) {any_of('network')})?(?P<link>{LINK})(?<![a-z])"
    rf"(?:(?P<word>(?=[\w.]{{2}}\w|\w\w\.\w){_WORD}{{1,30}}+(?:[.-]{_WORD}{{1,30}}+){{0,3}}+)(?![@'/])"
    rf"|(?<=[称稱名是:\"])(?P<unspaced>{UNSPACED}{{2,10}}(?: \d{{1,6}}\b)?)(?=[,。\"]|$))"
)
# A word with a digit or a sign in it, unlike "my password is wrong".
_PASSWORD = re.compile(
    rf"{any_of('password')}{LINK}(?=[^\s{GAP}]{{0,40}}[\d@#$%&+])(?=\S{{0,40}}[a-z])"
    r"(?P<word>[!#-;=?-~]{5,60}[a-z\d!@#$%&+])"
)
_NAMING = re.compile(rf"[:\"]|\b(?:is|es|ist|est|e|lautet|as)[ ']+$|{UNSPACED}")
_OWN_PAGE = re.compile(rf"{any_of('own page')}[^.!?。\n{GAP}]{{0,30}}$")
_LINK = re.compile(
    r"(?<![\w./-])(?:https?://)?[a-z\d-]{1,63}+(?:\.[a-z\d-]{1,63}+){1,5}(?::\d{2,5})?[/?]"
    rf"(?:(?<=/){UNSPACED}{{1,20}}|(?!{UNSPACED})[^\s<>\"\[\]()\0,。、])*+"
)
_PROFILE = re.compile(
    r"[?#].*=|/[@~]|/(?:u|in|users?|profiles?|perfil|profil|people|members?|channel|cv"
    r"|share|chat|c|s|d)/."
    r"|/(?=[\w-]{0,40}\d)\w{16}|/\d{7}|\b(?:(?:facebook|fb|instagram|twitter|x|tiktok|github"
    r"|snapchat|weibo|vk|pinterest|venmo|onlyfans|patreon|douyin)\.com|(?:t|wa|m|paypal|line)\.me"
    r"|(?:soundcloud|space\.bilibili|xiaohongshu|flickr|vimeo|strava|kwai)\.com|behance\.net"
    r"|linktr\.ee|twitch\.tv|threads\.net|discord\.gg)/."
)
_IP = re.compile(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)"
    r"|(?<!\w)[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}(?<!:)(?![\w:])"
)
_MAC = re.compile(r"\b(?=[\d:]{0,16}[a-f])[\da-f]{2}(?::[\da-f]{2}){5}\b")
_MAY_HOLD_IP = re.compile(r"\d[.:]|::")
_VERSION_CUE = re.compile(rf"{any_of('version')}{LINK}$")


def find(plain: Plain) -> Iterator[Span]:
    text = plain.folded
    if _MAY_HOLD_EMAIL.search(text):
        yield from (Span(*match.span(), "email") for match in _EMAIL.finditer(text))
    if "@" in text or "#" in text or "u/" in text:
        yield from (Span(*match.span(), "handle") for match in _HANDLE.finditer(text))
    for match in _CUED_HANDLE.finditer(text):
        if _is_handle(plain, match):
            yield Span(*match.span(match.lastgroup or 0), "handle")
    yield from (Span(*match.span("word"), "hidden") for match in _PASSWORD.finditer(text))
    if "/" in text or "=" in text:
        for match in _LINK.finditer(text):
            link = match[0].rstrip(".;:!?'")
            is_own = _OWN_PAGE.search(text, max(0, match.start() - 50), match.start())
            if _PROFILE.search(link[:300]) or (is_own and re.search(r"\.[a-z]{2,}/\w", link)):
                yield Span(match.start(), match.start() + len(link), "link")
    if _MAY_HOLD_IP.search(text):
        yield from (Span(*m.span(), "address") for m in _IP.finditer(text) if _is_ip_address(m))
        yield from (Span(*match.span(), "address") for match in _MAC.finditer(text))


def _is_handle(plain: Plain, match: re.Match[str]) -> bool:
    """A word after "Instagram" must look like a handle, or be given as one: "my handle is"."""
    if not (word := match["word"]):
        return bool(match["named"])
    if word.isdigit():
        return len(word) > 4 and not word.endswith("000")
    if re.search(rf"\.{_ENDING}|^[\d.-]+$|^\d+[a-z]{{1,2}}$", word):
        return False
    if re.search(r"[\d_]|\.[a-z]|[a-z]{3}[A-Z][a-z]{3}", plain.text[slice(*match.span("word"))]):
        return True
    is_unspaced = re.search(UNSPACED, match[0])
    is_given = _NAMING.search(match["link"]) and (match["my"] or match["named"] or ":" in match[0])
    is_given = is_given or (match["my"] and match["named"] and not word.endswith("s"))
    return bool(is_unspaced or is_given) and is_rare(word)


def _is_ip_address(match: re.Match[str]) -> bool:
    try:
        ipaddress.ip_address(match[0])
    except ValueError:
        return False
    before = match.string[max(0, match.start() - 24) : match.start()]
    if re.search(r"\bip(?:v[46])?\b", before):
        return True
    # Four short numbers are as often a version.
    is_long = sum(map(str.isalnum, match[0])) >= 7 or bool(re.match(r"\d{3}", match[0]))
    return is_long and not _VERSION_CUE.search(before)
