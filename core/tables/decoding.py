"""Settle a text file's encoding, and stream its lines."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from charset_normalizer import from_bytes

from .shapes import TableError, quoted

MAX_ROW = 20_000_000  # characters; bounds the memory that one row can take
SAMPLE = 65_536
UNDECODED = re.compile("[\ud800-\udfff]")

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1258), 850, 874, 932, 949, 950)]
_CODE_PAGES += ["gb18030", "mac_roman"]
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
# What other code pages look like when they are read as Windows-1252.
_NOT_WESTERN = re.compile(
    r"[ðþýÿÐÞÝžŽ\ud800-\udfff]|[a-z][À-ÞŠŒŸš]|õ(?!e)|[¡-ÿ]{4}|^[À-ÿ]{2,}$"
    r"|[a-zA-Z][‚ƒ„†‡ˆ‰‹˜›Ÿ¡-¬¯-³µ¶¸-¿×÷]+[a-z]|[ƒˆ˜¤¦¨¬¯¸]|[ŠŒš][^\x00-\x7f]"
)


def _keep_bytes(error: UnicodeError) -> tuple[str, int]:
    """Like `surrogateescape`, but also for the bytes under 128 that UTF-16 can trip on."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


_KEEP = "harmtrace.keep_bytes"
codecs.register_error(_KEEP, _keep_bytes)


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """Stream lines, with undecodable bytes as surrogates and each cut just over `MAX_ROW`."""
    with path.open(encoding=encoding, errors=_KEEP) as file:
        while line := file.readline(MAX_ROW + 1):
            rest = line
            while rest and not rest.endswith("\n"):
                rest = file.readline(SAMPLE)
            if encoding == "cp1252" and not line.isascii():
                # Joined files mix the two, and Western text is not valid UTF-8 by chance.
                with suppress(UnicodeError):
                    line = line.encode(encoding, "surrogateescape").decode()
            yield line if len(line) > MAX_ROW else line.lstrip("\ufeff")


def settle_encoding(path: Path, head: bytes, given: str | None) -> str:
    """Name the encoding: by what the first bytes prove, else as given, else by all the text."""
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    if wide := _wide(head):
        return wide
    if head.startswith(b"%PDF") or len(_CONTROL.findall(head)) > 4 + len(head) / 20:
        raise TableError("The file is binary, not a table. Save it as CSV or as Excel (.xlsx).")
    return _checked(given) if given else _detect(path)


def _wide(head: bytes) -> str:
    """Tell UTF-16 that has no mark by its line ends, and by zero bytes that keep to one side."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    for encoding, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        if high > max(4 * low, 3, len(head) / 50):
            text = head.decode(encoding, "replace")
            if "\n" in text or "\r" in text or text.isascii():
                return encoding
    return ""


def _checked(given: str) -> str:
    try:
        name = codecs.lookup(given).name
        b"text".decode(name, _KEEP)
    except (LookupError, ValueError):
        raise TableError(
            f"The encoding {quoted(given)} is not known. "
            "Give --encoding a name such as utf-8, cp1252 or cp1251.",
            option="encoding",
        ) from None
    return f"{name}-le" if name in ("utf-16", "utf-32") else name


def _detect(path: Path) -> str:
    """Take UTF-8 if most lines or characters beyond ASCII fit it: bad bytes then cost rows."""
    good = bad = lead = 0
    sample = bytearray()
    for line in read_lines(path, "utf-8"):
        if not line.isascii():
            undecoded = len(line) - len(line.encode(errors="ignore").decode())
            lead += -1 if undecoded else 1
            bad += undecoded
            good += len(line) - len(line.encode("ascii", "ignore")) - undecoded
            if undecoded and len(sample) < SAMPLE:
                sample += line[:SAMPLE].encode(errors="surrogateescape")
    return "utf-8" if good >= bad or lead > 0 else _code_page(bytes(sample))


def _code_page(sample: bytes) -> str:
    words = [word for word in re.split(rb'[\s,;."]+', sample) if not word.isascii()]
    odd = [word for word in words if _NOT_WESTERN.search(word.decode("cp1252", _KEEP))]
    # Statistical detection often mistakes short Western text, by far the commonest case.
    if len(odd) <= len(words) / 10:
        return "cp1252"
    # One odd word or byte is more likely damage than a code page.
    if len(words) == 1:
        return "utf-8"
    if sum(byte > 127 for word in odd for byte in word) == 1:
        return "cp1252"
    matches = list(from_bytes(sample, cp_isolation=_CODE_PAGES))
    if matches and len(words) >= 10:
        best, *others = matches
        if all(o.chaos > best.chaos + 0.05 or o.coherence < best.coherence - 0.1 for o in others):
            return best.encoding
    readings = ", ".join(
        f"{quoted(odd[0].decode(name, 'replace'))} in {name}"
        for name in dict.fromkeys([*(match.encoding for match in matches[:4]), "cp1252"])
    )
    raise TableError(
        f"The file is not UTF-8, and its encoding cannot be told: one word reads {readings}. "
        "Name the encoding with --encoding, or save the file as CSV UTF-8.",
        option="encoding",
    )
