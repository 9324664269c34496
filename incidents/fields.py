"""All that a reporter can fill in, declared once: its limit, masking, audience and erasure.

Forms, the API, pages and erasure go by this table, and a test plants a secret in each row.
"""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from core.text import checked
from supplychain.standards.proposals import MAX_REASON
from supplychain.standards.services import MAX_CLAUSE

MAX_NOTE = 2_000
MAX_TURNS = 2_000
MAX_HIDDEN = 50
EARLIEST = date(1990, 1, 1)


class Masking(Enum):
    TOGETHER = auto()  # as one text with the report's other such fields
    WITHHELD = auto()  # it cannot be masked, so it goes only where the unmasked words go
    ENCRYPTED = auto()
    BEFORE_STORING = auto()  # only the masked form is kept
    NONE = auto()  # a choice, a date, or the deployer's own id


class Audience(Enum):
    REPORTER = auto()
    OPERATOR = auto()  # and the reporter, as with each below
    INSIDE = auto()  # the deployer, its auditors and the operator
    READERS = auto()  # also, masked, the providers and researchers that the reporter agreed to
    PUBLIC = auto()  # once the operator has screened it


class Erasure(Enum):
    CLEARED = auto()  # its column of the report is reset
    DELETED = auto()  # its own records go
    KEPT = auto()  # the anonymous mark needs it
    WITHDRAWN = auto()  # it is tied to no report, and goes by its own code


@dataclass(frozen=True)
class Field:
    masking: Masking
    audience: Audience
    erasure: Erasure
    max_length: int | str = 0  # characters, or the setting that holds them. 0: it is not typed
    label: Any = ""  # only a detail has one

    @property
    def limit(self) -> int:
        length = self.max_length
        return getattr(settings, length) if isinstance(length, str) else length


def _words(max_length: int | str, audience: Audience = Audience.READERS) -> Field:
    return Field(Masking.TOGETHER, audience, Erasure.CLEARED, max_length)


def _detail(max_length: int, label: Any, audience: Audience = Audience.READERS) -> Field:
    """An optional typed answer. Pages list it under its label, and the API gives it by name."""
    return Field(Masking.TOGETHER, audience, Erasure.CLEARED, max_length, label)


_ANSWER = Field(Masking.NONE, Audience.READERS, Erasure.CLEARED)
_LINK = Field(Masking.NONE, Audience.READERS, Erasure.KEPT)

FIELDS = {
    "text": _words("MAX_TEXT"),
    "summary": _words(300),
    "transcript": _words("MAX_TRANSCRIPT"),
    "product": _words(200),  # "Where did it happen?"
    "version": _detail(100, _("Version given")),
    "wish": _words(MAX_NOTE, Audience.INSIDE),
    "gen_ai": _words(2 * MAX_NOTE, Audience.INSIDE),
    "external_id": Field(Masking.NONE, Audience.INSIDE, Erasure.CLEARED, 200),
    "hide": Field(Masking.ENCRYPTED, Audience.REPORTER, Erasure.CLEARED, MAX_NOTE),
    "email": Field(Masking.ENCRYPTED, Audience.REPORTER, Erasure.DELETED, 254),
    "attributes": Field(Masking.ENCRYPTED, Audience.REPORTER, Erasure.DELETED),
    "files": Field(Masking.WITHHELD, Audience.INSIDE, Erasure.DELETED),
    "occurred_on": _ANSWER,
    "domain": _ANSWER,
    "severity": _ANSWER,
    "affected": _ANSWER,
    "reach": _ANSWER,
    "share_with_providers": _ANSWER,
    "share_with_researchers": _ANSWER,
    "masked_only": _LINK,
    "deployment": _LINK,
    "organisation": _LINK,
    "me_too": _LINK,
    # Later, with the receipt.
    "message": Field(Masking.TOGETHER, Audience.INSIDE, Erasure.DELETED, "MAX_TEXT"),
    "contest": Field(Masking.TOGETHER, Audience.OPERATOR, Erasure.DELETED, MAX_NOTE),
    "worked": Field(Masking.NONE, Audience.INSIDE, Erasure.KEPT),
    # A proposal for a product's standard of harm.
    "wording": Field(Masking.BEFORE_STORING, Audience.PUBLIC, Erasure.WITHDRAWN, MAX_CLAUSE),
    "reason": Field(Masking.BEFORE_STORING, Audience.PUBLIC, Erasure.WITHDRAWN, MAX_REASON),
    "stake": Field(Masking.NONE, Audience.PUBLIC, Erasure.KEPT),
    "clause": Field(Masking.NONE, Audience.PUBLIC, Erasure.KEPT),
}

_COLUMNS = {"hide": "hidden"}
CLEARED = tuple(
    _COLUMNS.get(name, name) for name, field in FIELDS.items() if field.erasure is Erasure.CLEARED
)
"""The report's columns that hold what its reporter gave, and that erasure resets."""

MASKED = tuple(
    name for name in CLEARED if name in FIELDS and FIELDS[name].masking is Masking.TOGETHER
)
"""Those of them that have a masked form."""

ANSWERS = tuple(name for name, field in FIELDS.items() if field is _ANSWER)  # stored as given
DETAILS = tuple(name for name, field in FIELDS.items() if field.label)


def clean(name: str, text: str, *, required: bool = False, label: str = "") -> str:
    """The text as it is stored, or a refusal that names the field, or `label`, and its limit."""
    return checked(text, label or name, FIELDS[name].limit, required=required)
