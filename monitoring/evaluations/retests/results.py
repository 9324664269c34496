"""Reading a retest's results, from a table or from the exported JSON Lines filled in."""

from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from core.errors import Refused
from core.files import documents
from core.files.tables import Column
from core.files.tables.shapes import quoted
from core.web.pages import ids_in
from monitoring.evaluations import uploads
from monitoring.evaluations.outcomes.spellings import BLANK, plain, word

COLUMNS = [
    Column("case", ("case id", "id", "report", "report id"), required=True),
    Column("before", ("result before", "before result"), required=True),
    Column("after", ("result after", "after result"), required=True),
]
# True and false are refused, since either could mean that the harm appeared.
_FAILED = {"fail": True, "failed": True, "pass": False, "passed": False}

Results = dict[int, tuple[bool | None, bool | None]]


def _rows(file: IO[bytes]) -> Iterator[tuple[int, dict[str, str]]]:
    is_json = file.read(64).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")[:1] in (b"{", b"[")
    file.seek(0)
    if not is_json:
        with uploads.table(file, COLUMNS) as table:
            for row in table:
                if row.problem:
                    raise uploads.fault(row.line, row.problem)
                yield row.line, row.values
        return
    for number, line in enumerate(documents.read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        try:
            case = documents.parse_json(line)
        except Refused:
            case = None
        if not isinstance(case, dict):
            raise uploads.fault(
                number, "Each line must be one whole JSON object, as in the export."
            )
        given = {column.name: case.get(column.name) for column in COLUMNS}
        yield number, {name: "" if value is None else str(value) for name, value in given.items()}


def _failed(value: str, line: int) -> bool | None:
    if word(value) not in _FAILED.keys() | BLANK:
        raise uploads.fault(line, f"Write pass or fail, not {quoted(value)}.")
    return _FAILED.get(word(value))


def _worst(attempts: tuple[bool | None, ...]) -> bool | None:
    return True if any(attempts) else None if None in attempts else False


def read(file: IO[bytes]) -> Results:
    """Whether each case failed before and after. Of several attempts, one failure is enough."""
    attempts = defaultdict(list)
    for line, row in _rows(file):
        if not (ids := ids_in([plain(row["case"])])):
            raise uploads.fault(line, f"The case {quoted(row['case'])} is no case's number.")
        attempts[ids[0]].append((_failed(row["before"], line), _failed(row["after"], line)))
    results = {}
    for case, tries in attempts.items():
        before, after = zip(*tries, strict=True)
        results[case] = _worst(before), _worst(after)
    return results
