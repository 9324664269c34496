"""Cut text into cells with `csv`, going back to the next line after a stray quote."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from .decoding import MAX_ROW, read_lines
from .shapes import Record

_MAX_LINES = 500_000  # of one row; a short line costs more memory than its characters
_MAX_TIDYINGS = 8  # of one row; each reads it again, and gets at least one line further
_UNCLOSED = "A quote is opened and never closed. Close it, and double any quote inside the text."
_NO_DELIMITER = "\ud800"  # which no decoded text holds, so each row is a single cell
_FENCE = re.compile(r"```\w*\s*|\x1a")
_PADDED = re.compile(r' +"')
_DIGITS = re.compile(r"\d+")

csv.field_size_limit(MAX_ROW)


@dataclass(frozen=True)
class Delimited:
    """A text file, cut at `delimiter`."""

    path: Path
    encoding: str
    delimiter: str
    sheet: str = ""

    def records(self, start: int = 1, width: int = 0) -> Iterator[Record]:
        fresh = islice(read_lines(self.path, self.encoding), start - 1, None)
        again: deque[str] = deque()

        def pull() -> str:
            return again.popleft() if again else next(fresh, "")

        number = start
        while line := pull():
            taken = [line]
            if len(line) > MAX_ROW:
                yield Record(number, [], f"The row is longer than {MAX_ROW:,} characters.")
            elif not _FENCE.fullmatch(line):
                try:
                    cells = self._split(taken, pull, width) if '"' in line else self._cut(line)
                except csv.Error:
                    again.extendleft(reversed(taken[1:]))
                    del taken[1:]
                    yield Record(number, self._cut(line), _UNCLOSED)
                else:
                    yield Record(number, cells, _overflow(cells, width))
            number += len(taken)

    def _cut(self, line: str) -> list[str]:
        return line.removesuffix("\n").split(self.delimiter)

    def _split(self, taken: list[str], pull: Callable[[], str], width: int) -> list[str]:
        """Split the row that starts with `taken[0]`, and add its further lines to `taken`."""
        text, further = taken[0], _further_lines(taken, pull, width)
        for _ in range(_MAX_TIDYINGS):
            rows = csv.reader(chain([text], further), delimiter=self.delimiter, strict=True)
            try:
                cells = next(rows)
            except csv.Error:
                cells = []
            if cells and not any(map(_PADDED.match, cells)):
                break
            tried, text = text, self._tidied("".join(taken))
            if text == tried:
                break
        else:
            raise csv.Error
        if not cells or (taken[1:] and (_overflow(cells, width) or self._are_rows(taken, width))):
            raise csv.Error
        return cells

    def _tidied(self, text: str) -> str:
        """Drop the spaces around quoted cells, and quote prose that starts with a "quoted" word."""

        def tidy(cell: re.Match[str]) -> str:
            if not cell["after"].strip():
                return cell["quoted"]
            is_prose = self.delimiter not in cell[0] and "\n" not in cell[0]
            return '"{}"'.format(cell[0].replace('"', '""')) if is_prose else cell[0]

        mark = re.escape(self.delimiter)
        quoted = r'(?P<quoted>"(?:[^"]++|"")*+"?)'
        return re.sub(rf"(?<![^{mark}]) *{quoted}(?P<after>[^{mark}\n]*)", tidy, text)

    def _are_rows(self, taken: list[str], width: int) -> bool:
        """Tell if two stray quotes enclose whole rows: full ones, with ids or dates that agree."""
        first = [_DIGITS.sub("0", cell) for cell in self._cut(taken[0])[:width]]
        count = 0
        for line in filter(str.strip, taken[1:]):
            cells = self._cut(line)
            pairs = zip(first, cells, strict=False)
            if len(cells) < width or not any(
                "0" in shape and shape == _DIGITS.sub("0", cell) for shape, cell in pairs
            ):
                return False
            count += width
        return count > 2  # one line with one comma is as likely to be prose


def _further_lines(taken: list[str], pull: Callable[[], str], width: int) -> Iterator[str]:
    """Give the next lines and add them to `taken`, for as long as they can be of one row."""
    size, closed = len(taken[0]), 0
    while size <= MAX_ROW and len(taken) < _MAX_LINES and not 0 < width < closed:
        if not (line := pull()):
            return
        taken.append(line)
        size += len(line)
        closed += '"' in line.replace('""', "")
        yield line


def _overflow(cells: list[str], width: int) -> str:
    if not 0 < width < len(cells):
        return ""
    # Spare empty cells are trailing delimiters, unless a comma in prose pushed them out.
    spaced = {cell.startswith(" ") for cell in cells[1:] if cell.strip()}
    if "".join(cells[width:]).strip() or len(spaced) == 2:
        return (
            f"The row has {len(cells)} cells and the header has {width}. "
            "Put quotes around text that holds the delimiter."
        )
    return ""


def delimited_sources(path: Path, encoding: str) -> list[Delimited]:
    """List the ways to cut the file. The header decides; a lone column comes first to win ties."""
    stated = re.match(r'"?sep=([^"\n])', next(read_lines(path, encoding), ""), re.IGNORECASE)
    delimiters = dict.fromkeys(_NO_DELIMITER + (stated[1] if stated else "") + ",;\t")
    return [Delimited(path, encoding, delimiter) for delimiter in delimiters]
