"""Reduces a text to what a reader sees, and remembers where each character came from.

The finders then need one spelling of a space, a hyphen or a digit, and know nothing of markup.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

LABELS = ("email", "phone", "name", "address", "number", "link", "handle", "birth date", "hidden")
LABEL = re.compile(rf"\[(?:{'|'.join(LABELS)})\]")
GAP = "\0"  # stands for what no finder should read, such as an earlier label
# Scripts from Hebrew onwards attach particles to a word, or put no spaces between words.
UNSPACED = r"[\u0590-\u1cff\u3005\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
LETTER = r"[a-zA-ZÀ-ÖØ-öø-ʯΆ-ֆḀ-ῼ]"  # of the other scripts

_CHARACTERS = "".join(map(chr, [*range(0x3001), *range(0x1D7CE, 0x1D800)]))
_SAME = {
    **{ord(digit): str(int(digit)) for digit in re.findall(r"\d", _CHARACTERS)},
    **{ord(space): " " for space in re.findall(r"[^\S\n\r]", _CHARACTERS)},
    **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\r\x85\u2028\u2029"), "\n"),
    **dict.fromkeys(map(ord, "‐‑‒–−⁃﹣"), "-"),
    **dict.fromkeys(map(ord, "‘’‚‛ʼʹ′´"), "'"),
    **dict.fromkeys(map(ord, "“”„«»「」"), '"'),
    **dict.fromkeys(map(ord, "⁄∕"), "/"),
    ord("﹫"): "@",
    ord("،"): ",",
}
_FOLDED = {
    ord(letter): unicodedata.normalize("NFD", letter)[0].lower()
    for letter in re.findall(LETTER, _CHARACTERS)
} | str.maketrans("ςıŁłØøĐđ", "σilloodd")

_BLOCKS = "br|p|div|li|[uo]l|t[rdh]|table|tbody|h[1-6r]|blockquote|pre|html|body|address|o:p"
_INLINE = "a|b|i|u|s|em|strong|span|font|code|mark|small|su[bp]|wbr|img|bd[io]"
_MARKUP = re.compile(
    rf"(?![a-zA-Z][a-zA-Z ](?<!{UNSPACED}..))"  # nothing starts here, which is most places
    rf"(?:</?(?i:(?P<block>{_BLOCKS})|{_INLINE})(?P<attributes>[ \n][^<>]{{0,2000}}+)?/?>"
    r"|(?P<entity>&(?:amp;)?(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8});|&nbsp)"
    r"|(?P<escape>%(?:40|2[0B])|\\u[\da-fA-F]{4}|\\[nrt])"
    r"|(?P<accented>[^\W\d_][\u0300-\u036f\u3099\u309a]{1,4})"
    r"|[\u05b0-\u05bc\u064b-\u0652]+"  # Hebrew and Arabic vowel marks, which most writing omits
    r"|[\xad\u034f\u061c\u0640\u200b-\u200f\u202a-\u202e\u2060-\u2069\u20e3\ufe0f\ufeff]+"
    r"|(?<!\*)(?:\*{2,3}|(?<!\d)\*|\*(?!\d))(?!\*)|`+|~~+|(?<![\w\\])_++|(?<!_)_++(?!\w)"
    r"|\\(?=[^\w\s]|_)"
    rf"|(?P<border>(?<={UNSPACED})(?=[a-zA-Z\d])|(?<=[a-zA-Z\dÀ-ɏ])(?={UNSPACED}))"
    r"|(?<= ) +)"
)
_TYPED_HYPHEN = re.compile(r"(?<=\d)[ーｰ―](?=\d)")  # what a Japanese keyboard gives for one
_MAY_HOLD_MARKUP = re.compile(r"[<&%\\*`~_\xad\u0300-\u036f]|[^\0-\u058f]|  ")


class Span(NamedTuple):
    start: int
    end: int
    label: str


class Plain:
    """`text` is the plain text. `folded` is as long, in lower case and without accents."""

    def __init__(self, original: str) -> None:
        same = LABEL.sub(lambda label: GAP * len(label[0]), original).translate(_SAME)
        same = _TYPED_HYPHEN.sub("-", same)
        self._pieces = [(same, 0, len(same))]
        if _MAY_HOLD_MARKUP.search(same):
            self._pieces = list(_pieces(same, 0, len(same)))
        self.text = "".join(piece for piece, _, _ in self._pieces)
        self.folded = fold(self.text)

    def in_original(self, spans: list[Span]) -> list[Span]:
        """The same spans, as positions in the text that was given."""
        if not spans:
            return []
        starts: list[int] = []
        ends: list[int] = []
        for piece, start, end in self._pieces:
            is_whole = len(piece) == end - start
            starts += range(start, end) if is_whole else [start] * len(piece)
            ends += range(start + 1, end + 1) if is_whole else [end] * len(piece)
        return [Span(starts[start], ends[end - 1], label) for start, end, label in spans]


def fold(text: str) -> str:
    """Drop case and accents, one character for one."""
    return text.lower() if text.isascii() else text.translate(_FOLDED)


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Give each stretch as it reads, with its place. Tags' attributes come last, each apart."""
    attributes = []
    previous = ""
    for match in _MARKUP.finditer(text, start, end):
        yield text[start : match.start()], start, match.start()
        previous = text[start : match.start()] or previous
        reading = _reading(match)
        if not (reading == " " and previous.endswith(" ")):
            yield reading, *match.span()
            previous = reading or previous
        start = match.end()
        if match["attributes"]:
            attributes.append(match.span("attributes"))
    yield text[start:end], start, end
    for start, end in attributes:
        yield GAP, start, start
        yield from _pieces(text, start, end)


def _reading(match: re.Match[str]) -> str:
    if match["block"]:
        return "\n"
    if match["border"] is not None:
        return " "  # so that a word or number ends where Chinese begins
    if match["accented"]:
        return unicodedata.normalize("NFC", match[0])[0]
    if match["entity"]:
        meant = html.unescape(html.unescape(match[0]))
    elif match["escape"]:
        meant = unquote(match[0]).encode().decode("unicode_escape")
    else:
        return ""
    return "" if meant and unicodedata.category(meant[0]) == "Cf" else meant.translate(_SAME)
