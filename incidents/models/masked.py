"""The newest masked form of a report's words, which is withheld until its masking is done.

The first masking is logged with the words themselves, and so never changes. `Report.remasked`
holds each text that differs from it now, and those that have no column for a masked form. A
reporter's later message or contest is there once the job has read it for names.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django.db.models import Case, Q, QuerySet, TextField, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce

if TYPE_CHECKING:
    from incidents.models import Contest, Message, Report

# How far `Report.masking_version` has come. Reports from 0.1.0 start at 0.
MASKED_BY_RULES = 1  # as intake leaves it: names with no cue are still there
MASKED_BUT_FOR_LATER_WORDS = 2  # all but a message or contest that has just come
MASKING_VERSION = 3  # all masking is done

BEING_MASKED = Q(masking_version__lt=MASKING_VERSION, erased_at=None)
READY = Q(masking_version__gte=MASKED_BUT_FOR_LATER_WORDS)  # its masked text may be given out
WITHHELD = Q(masking_version__lt=MASKED_BUT_FOR_LATER_WORDS, erased_at=None)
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


def _so_far(name: str) -> Coalesce:
    """PostgreSQL's trigram indexes are on this expression."""
    return Coalesce(KT(f"remasked__{name}"), first_column(name), output_field=TextField())


def newest(name: str) -> Case:
    """Build the SQL expression for `report.masked.text` or `.summary`."""
    return Case(When(READY, then=_so_far(name)), default=Value(""), output_field=TextField())


def text_or_conversation() -> Case:
    """Build the SQL expression for the masked text or, if there is none, the conversation."""
    return Case(When(text="", then="conversation"), default=newest("text"))


def matching(reports: QuerySet["Report"], wanted: Q, or_else: Q) -> QuerySet["Report"]:
    """Filter by `words` and `gist`, the masked text and summary, as the indexes hold them."""
    named = reports.alias(words=_so_far("text"), gist=_so_far("summary"))
    # As a CASE, so that PostgreSQL never prefers the index of versions, which most rows match.
    is_ready = Q(Case(When(READY, then=True), default=False))
    return named.filter((wanted & is_ready) | or_else)


class Masked:
    """A report's newest masked texts, with an attribute for each of `fields.MASKED`.

    Each is empty until names have been masked in it. Nothing else reads the `masked_` columns.
    """

    def __init__(self, report: "Report") -> None:
        self._report = report

    @property
    def is_ready(self) -> bool:
        return self._report.masking_version >= MASKED_BUT_FOR_LATER_WORDS

    def so_far(self, name: str) -> Any:
        """A field as far as it is masked now, for its reporter's eyes alone."""
        return rewrite(name, getattr(self._report, first_column(name)), self._report.remasked.get)

    def __getattr__(self, name: str) -> Any:
        value = self.so_far(name)
        is_preview = self._report.pk is None
        return value if self.is_ready or is_preview else type(value)()

    def _later(self, key: str) -> str:
        return str(self._report.remasked.get(key, "")) if self.is_ready else ""

    def message(self, message: "Message") -> str:
        return (
            self._later(f"message.{message.pk}") if message.from_reporter else message.masked_text
        )

    def contest(self, contest: "Contest") -> str:
        return self._later(f"contest.{contest.pk}")
