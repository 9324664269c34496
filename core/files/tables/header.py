"""Find the header among a file's first rows, and the columns in it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from .shapes import Column, Record, Source, TableError, quoted

_SEARCHED = 100  # rows that are not blank
_MAX_HELD = 2_000_000  # characters of those rows
_LONGEST_NAME = 1000
_SPILLED = "The text runs on past the last named column. Put quotes around it."
_FIGURE = re.compile(r" *\d[\d ./:-]*")
_LONGEST_LIKE = 50  # a longer cell is prose, whatever words it holds
_IGNORED = re.compile(r"""(?i:\((?:s|es|ies)\))|[\s_\-"'`‘’“”#*\ufeff\u200b]""")


@dataclass(frozen=True)
class Header:
    """Where a table starts, what its columns are called, and where those asked for are."""

    source: Source
    line: int
    depth: int
    names: list[str]
    places: dict[str, int]

    def records(self) -> Iterator[Record]:
        """Stream the records below, without blank ones and repeats of the header."""
        records = filter(_filled, self.source.records(self.line, len(self.names)))
        own = [[_key(cell) for cell in record.cells] for record in islice(records, self.depth)]
        named = max(place for place, name in enumerate(self.names, 1) if name)
        for record in records:
            if any(_repeats(record.cells, keys) for keys in own):
                continue
            # A header's trailing delimiter leaves room for prose that was cut at a comma.
            spare = "".join(record.cells[named : named + 1]).rstrip()
            if spare.startswith(" ") and not (record.problem or self.source.sheet):
                yield record._replace(problem=_SPILLED)
            else:
                yield record


@dataclass(frozen=True)
class _Candidate:
    source: Source
    record: Record
    below: list[str]
    matches: dict[str, list[int]]
    exact: int


def find_header(
    sources: Sequence[Source], columns: Sequence[Column], *, is_strict: bool = True
) -> Header:
    """Take the first row that has the required columns and the most of the others.

    Unless it `is_strict`, settle for the likeliest row, and leave out a column that is in doubt.
    """
    candidates = [candidate for source in sources for candidate in _candidates(source, columns)]
    if not candidates:
        raise TableError("The file is empty. Check that the export finished, and save it again.")
    best = _best(candidates, columns)
    if best is None:
        best = max(candidates, key=_likeness)
        if is_strict:
            raise _missing(best, columns)
    joined = _joined(best, columns)
    names = [name.strip() for name in joined or best.record.cells]
    matches = _match(names, columns) | best.matches
    for name, places in matches.items():
        if len(places) > 1 and is_strict:
            both = " and ".join(f"{quoted(names[at])} (column {at + 1})" for at in places[:2])
            raise TableError(
                f"Both {both} could be the column {name!r}. "
                f"Name the right one {name!r}, and give the other a different name."
            )
    return Header(
        best.source,
        best.record.line,
        2 if joined else 1,
        names,
        {name: places[0] for name, places in matches.items() if len(places) == 1},
    )


def _best(candidates: list[_Candidate], columns: Sequence[Column]) -> _Candidate | None:
    required = {column.name for column in columns if column.required}
    fitting = [c for c in candidates if c.matches and required <= c.matches.keys()]
    if not fitting:
        return None
    if not fitting[0].source.sheet:
        fitting.sort(key=lambda candidate: candidate.record.line)
    best = fitting[0]
    for candidate in fitting:
        if len(candidate.matches) > len(best.matches) or _is_title(best, candidate):
            best = candidate
    return best


def _key(name: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKC", name[:_LONGEST_NAME])).casefold()


def _filled(record: Record) -> bool:
    return any(map(str.strip, record.cells)) or (not record.cells and bool(record.problem))


def _repeats(cells: list[str], keys: list[str]) -> bool:
    # In a lone column, the header's word may just as well be someone's whole text.
    pairs = zip_longest(cells, keys, fillvalue="")
    return len(keys) > 1 and all(_key(cell) == key for cell, key in pairs)


def _match(names: list[str], columns: Sequence[Column]) -> dict[str, list[int]]:
    keys = [_key(name) for name in names]
    # A database's own `_id` gives way to the `id` beside it.
    plain = {key for name, key in zip(names, keys, strict=True) if not name.startswith("_")}
    keys = [
        "" if name.startswith("_") and key in plain else key
        for name, key in zip(names, keys, strict=True)
    ]
    exact = {_key(column.name) for column in columns}
    matches = {}
    for column in columns:
        own = _key(column.name)
        wanted = {own} if own in keys else set(map(_key, column.aliases)) - exact - {""}
        if places := [place for place, key in enumerate(keys) if key in wanted]:
            matches[column.name] = places
    for column in columns:
        if column.like and column.name not in matches:
            taken = {place for places in matches.values() for place in places}
            for place, key in enumerate(keys):
                if place not in taken and len(key) <= _LONGEST_LIKE and re.search(column.like, key):
                    matches[column.name] = [place]
                    break
    return matches


def _first_records(source: Source) -> Iterator[Record]:
    held = 0
    for count, record in enumerate(islice(filter(_filled, source.records()), _SEARCHED)):
        yield record
        held += sum(map(len, record.cells)) + len(record.cells)
        if count and held > _MAX_HELD:
            return


def _candidates(source: Source, columns: Sequence[Column]) -> Iterator[_Candidate]:
    exact = {_key(column.name) for column in columns}
    records = list(_first_records(source))
    widest = 0
    for record, below in zip_longest(records, records[1:]):
        cells = [cell for cell in record.cells if cell.strip()]
        # A row of data is no header, even if one of its values is a word such as "review".
        if len(cells) <= widest and any(map(_FIGURE.fullmatch, cells)):
            continue
        widest = max(widest, len(cells))
        named = len(exact.intersection(map(_key, record.cells)))
        matches = _match(record.cells, columns)
        yield _Candidate(source, record, below.cells if below else [], matches, named)


def _is_title(upper: _Candidate, lower: _Candidate) -> bool:
    """Tell a title that happens to be an alias, such as "Feedback", from the header under it."""
    return (
        len(lower.matches) == len(upper.matches)
        and lower.exact > upper.exact == 0
        and lower.source.sheet == upper.source.sheet
        and lower.record.line - upper.record.line <= 5
    )


def _joined(header: _Candidate, columns: Sequence[Column]) -> list[str]:
    """Join a second header row, which names only the columns under merged cells, to the first."""
    top, below = header.record.cells, header.below
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(top, below, fillvalue="")]
    heads = [place for place, (a, b) in enumerate(pairs) if a and b]
    merged = {place - 1 for place, (a, b) in enumerate(pairs[: len(top)]) if b and not a}
    is_merged = (
        heads and merged.issuperset(heads) and any(a and not b for a, b in pairs[: heads[0]])
    )
    # Moving columns parts them from their merged cell. The row then tells by what it names.
    needed = [at for c in columns if c.required for at in header.matches.get(c.name, ())]
    is_bare = needed and not any(pairs[at][1] for at in needed)
    names_more = _match(below, [replace(c, like="") for c in columns]).keys() - header.matches
    return [b or a for a, b in pairs] if is_merged or (is_bare and names_more) else []


def _likeness(candidate: _Candidate) -> tuple[int, bool, int]:
    cells = candidate.record.cells
    full = sum(map(bool, map(str.strip, cells))) > 1 and len(cells) == len(candidate.below)
    return len(candidate.matches), full, -candidate.record.line


def _missing(best: _Candidate, columns: Sequence[Column]) -> TableError:
    lacking = [c for c in columns if c.required and c.name not in best.matches] or columns
    wanted = " and ".join(
        repr(c.name) + (f" (or {', '.join(map(repr, c.aliases))})" if c.aliases else "")
        for c in lacking
    )
    names = [quoted(cell.strip()) for cell in best.record.cells if cell.strip()]
    found = ", ".join(names[:30]) + (", …" if names[30:] else "")
    return TableError(
        f"No header has the column {wanted}. The columns found on line {best.record.line} are "
        f"{found}. Rename the right column, or add a header row."
    )
