"""Settle a text file's encoding, and stream its lines."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import chardet

from .shapes import TableError, quoted

MAX_ROW = 20_000_000  # characters; bounds the memory that one row can take
SAMPLE = 65_536
UNDECODED = re.compile("[\ud800-\udfff]")

_UNICODE = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
_CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1258), 850, 874, 932, 949, 950)]
_CODE_PAGES += ["gb18030", "mac_roman"]
_NOISE = 0.025  # a lead in chardet's confidence that a word or two can give by chance
_PROOF = 0.12  # the lead over every other reading at which a code page is taken unasked
_PUNCTUATED = re.compile("[\0-\x7f\xa0‘’“”«»–—…•¡¿€£°©®™]+")
# What Western words do not hold: a sign between letters, or a capital in the middle. Without
# this, a short file from a Mac or in Polish passes for Windows-1252: “café” is read as “cafŽ”.
_GARBLED = re.compile(
    r"[^\W\d][„”•†‡ˆ˜‰£¤¥¦§¨¬¯¶¸¹³¼¾][^\W\d]|[A-Za-z][ƒ‚]|[¯£][À-ÿ]"
    r"|[a-z][À-ÖØ-ÞŠŽŒŸ]|[A-Z][À-ÖØ-ÞŠŽŒŸ][a-z]"
)
# chardet's own test for binary would refuse a table for a colour code, or a NUL in one row.
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")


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
    if b"\0" in head or head.startswith((codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE)):
        found = chardet.detect(
            head, include_encodings=_UNICODE, no_match_encoding=None, compat_names=False
        )
        if found["encoding"]:
            return found["encoding"]
    if head.startswith(b"%PDF") or len(_CONTROL.findall(head)) > 4 + len(head) / 20:
        raise TableError("The file is binary, not a table. Save it as CSV or as Excel (.xlsx).")
    return _checked(given) if given else _detect(path)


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
    """Ask chardet about the words beyond ASCII, and refuse the file if its answer is unsure."""
    words = [word for word in re.split(rb'[\s,;."]+', sample) if not word.isascii()]
    # A rare byte that Windows-1252 lacks is damage to its row, and must not rule that out.
    sound = [word for word in words if "\ufffd" not in word.decode("cp1252", "replace")]
    text = b" ".join(sound if len(sound) >= max(len(words) * 0.9 - 1, 1) else words)
    read = text.decode("cp1252", "replace")
    is_garbled = sum(bool(_GARBLED.search(word)) for word in read.split(" ")) > len(words) / 3
    if _PUNCTUATED.fullmatch(read) and not is_garbled:
        return "cp1252"
    # chardet knows languages by their small letters. A short word may be an abbreviation.
    if read.isupper() and "\ufffd" not in read and max(map(len, words)) > 3:
        text = read.lower().encode("cp1252")
    guesses = chardet.detect_all(
        text, ignore_threshold=True, include_encodings=_CODE_PAGES, compat_names=False
    )
    decodings: dict[str, tuple[str, float]] = {}
    for guess in guesses:
        name = guess["encoding"] or "cp1252"
        decodings.setdefault(text.decode(name, "replace"), (name, guess["confidence"]))
    (best, score), (runner_up, second), *_ = *decodings.values(), ("cp1252", 0.0)
    _, western = decodings.get(text.decode("cp1252", "replace"), ("", -1.0))
    is_close = western >= score / 2 or (len(words) <= 2 and score - western < _NOISE)
    if is_close and not is_garbled:
        return "cp1252"  # by far the commonest, so it wins a close call
    if score - second > _PROOF and not is_close:
        return best
    if len(words) == 1:
        return "utf-8"  # one odd word is more likely damage than a code page
    names = dict.fromkeys([best, runner_up, "cp1252"])
    word = next((w for w in words if w.decode(best, _KEEP) != w.decode("cp1252", _KEEP)), words[0])
    shown = ", ".join(f"{quoted(word.decode(name, 'replace'))} in {name}" for name in names)
    raise TableError(
        f"The file is not UTF-8, and its encoding cannot be told: one word reads {shown}. "
        "Name the encoding with --encoding, or save the file as CSV UTF-8.",
        option="encoding",
    )
