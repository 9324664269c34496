"""A personal detail is known in another form, and is not seen in an everyday word."""

from datetime import UTC, datetime

import pytest

from incidents.retention.quotes import Quotes, blanked

AT = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("detail", "note", "left"),
    [
        ("+44 7700 900123", "Rang 07700 900123 twice.", "Rang […] twice."),
        ("07700 900123", "Ticket 12, +447700900123.", "Ticket 12, +[…]."),
        ("07700 900123", "Rang 07700 900124.", "Rang 07700 900124."),
        ("Will Okafor", "Will check it. Will do.", "Will check it. Will do."),
        ("Will Okafor", "Okafor rang. I told Will so.", "[…] rang. I told […] so."),
        ("Will Okafor", "Will Okafor rang.", "[…] rang."),
        ("Maria Lopez", "Maria rang.", "[…] rang."),
        ("Mohamed Ali", "Mohamed is mistaken.", "[…] is mistaken."),
    ],
)
def test_what_is_blanked(detail, note, left):
    assert blanked(note, Quotes([], {detail: AT}).passages(note)) == left
