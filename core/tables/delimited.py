"""Cut text into cells. Unlike the `csv` module, go back to the next line after a stray quote."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from .decoding import MAX_ROW, read_lines
from .shapes import Record

_MAX_LINES = 500_000  # of one row; a short line costs more memory than its characters
_UNCLOSED = "A quote is opened and never closed. Close it, and double any quote inside the text."
_OPENING = re.compile(r' *"')
_INSIDE = re.compile(r'[^"]*+(?:""[^"]*+)*+')
_FENCE = re.compile(r"```\w*\s*|\x1a")
_DIGITS = re.compile(r"\d+")


class _StrayQuoteError(Exception):
    pass


@dataclass(frozen=True)
class Delimited:
    """A text file, cut at `delimiter`. With a line end for that, each row is a single cell."""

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
                    cells = self._split(taken, pull, width)
                except _StrayQuoteError:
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
        line = taken[0]
        if '"' not in line:
            return self._cut(line)
        cells: list[str] = []
        at, size = 0, len(line)
        while True:
            start, parts = at, []
            if opening := _OPENING.match(line, at):
                at = opening.end()
                while (inside := _INSIDE.match(line, at)) and inside.end() == len(line):
                    parts.append(inside[0])
                    line, at = pull(), 0
                    taken.extend([line] if line else [])
                    size += len(line)
                    too_wide = 0 < width <= len(cells)
                    if not line or too_wide or size > MAX_ROW or len(taken) > _MAX_LINES:
                        raise _StrayQuoteError
                assert inside
                parts.append(inside[0])
                at = inside.end() + 1
            end = line.find(self.delimiter, at)
            rest = line[at:] if end < 0 else line[at:end]
            if not parts:
                cells.append(rest)
            elif not rest.strip():
                cells.append("".join(parts).replace('""', '"'))
            elif len(parts) == 1 and self.delimiter not in parts[0]:
                cells.append(line[start:at] + rest)  # prose that starts with a "quoted" word
            else:
                raise _StrayQuoteError
            if end < 0 or self.delimiter == "\n":
                break
            at = end + 1
        if len(taken) > 1 and (_overflow(cells, width) or self._are_rows(taken, width)):
            raise _StrayQuoteError
        return cells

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
    stated = re.match(r'"?sep=(.)', next(read_lines(path, encoding), ""), re.IGNORECASE)
    delimiters = dict.fromkeys("\n" + (stated[1] if stated else "") + ",;\t")
    return [Delimited(path, encoding, delimiter) for delimiter in delimiters]
