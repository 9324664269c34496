"""The newest masked form of a report's words.

The first masking is logged with the words themselves, and so never changes. `Report.remasked`
holds each text that differs from it now, and those that have no column for a masked form.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django.db.models import TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce

if TYPE_CHECKING:
    from incidents.models import Contest, Message, Report

MASKING_VERSION = 1  # raise it, and owe `mend_masking`, to have stored reports masked again
_FIRST_MASKED = ("text", "summary", "transcript", "wish")


def rewrite(name: str, value: Any, change: Callable[[str, str], str]) -> Any:
    """Apply `change(key, text)` to each text in a field's value. A key is like `transcript.3`."""
    if isinstance(value, str):
        return change(name, value)
    if isinstance(value, dict):
        return {key: change(f"{name}.{key}", text) for key, text in value.items()}
    return [{**turn, "text": change(f"{name}.{at}", turn["text"])} for at, turn in enumerate(value)]


def first_column(name: str) -> str:
    """Name the column to read for a field that has no entry in `Report.remasked`."""
    return f"masked_{name}" if name in _FIRST_MASKED else name


def newest(name: str) -> Coalesce:
    """Build the SQL expression for `report.masked.text` or `.summary`.

    PostgreSQL's trigram indexes are on this expression.
    """
    return Coalesce(KT(f"remasked__{name}"), first_column(name), output_field=TextField())


class Masked:
    """A report's newest masked texts, with an attribute for each of `fields.MASKED`.

    Nothing else reads the `masked_` columns.
    """

    def __init__(self, report: "Report") -> None:
        self._report = report

    def __getattr__(self, name: str) -> Any:
        report = self._report
        value = getattr(report, first_column(name))
        if name not in _FIRST_MASKED and not report.masking_version:
            return type(value)()  # it has no masked form until the mending job comes to it
        return rewrite(name, value, report.remasked.get)

    def message(self, message: "Message") -> str:
        return str(self._report.remasked.get(f"message.{message.pk}", message.masked_text))

    def contest(self, contest: "Contest") -> str:
        unchanged = contest.reason if self._report.masking_version else ""
        return str(self._report.remasked.get(f"contest.{contest.pk}", unchanged))
