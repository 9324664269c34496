"""Fixtures that save a table and open it again."""

import pytest

from core.files.tables import Column, open_table

COLUMNS = (
    Column("id"),
    Column("date", ("occurred on",), is_date=True),
    Column("text", ("review", "comment"), required=True),
)


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Save text or bytes as a file, and open it."""
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, columns=COLUMNS, max_bytes=10**8, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(path, columns, max_bytes=max_bytes, **options)

    return read


@pytest.fixture(scope="session")
def texts(read):
    """The text of each row, or None for a row with a problem."""
    return lambda content, **options: [
        None if row.problem else row.values["text"] for row in read(content, **options)
    ]
