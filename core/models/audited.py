"""The base of every record that `verify_log` compares with the log."""

import secrets
from datetime import UTC, date, datetime
from typing import Any, ClassVar

from django.db import models

from core import digests


def new_salt() -> str:
    return secrets.token_hex(16)


def plain(value: Any) -> Any:
    """Convert a value to the JSON form that is digested, the same from either database."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, str) else value


class Audited(models.Model):
    """A record whose fields are logged as salted digests, one for each *aspect*.

    An event digests only the aspects that it changes, so a later honest change to one aspect
    cannot bless tampering with another. A released aspect's fields are fixed: add a new aspect.
    """

    aspects: ClassVar[dict[str, tuple[str, ...]]]

    salt = models.CharField(max_length=32, default=new_salt, editable=False)

    class Meta:
        abstract = True

    def opening(self, aspect: str) -> dict[str, Any]:
        """Return the salt and field values from which an outsider can compute an aspect's digest.

        Give it only to those who may read the fields.
        """
        fields = {name: plain(getattr(self, name)) for name in self.aspects[aspect]}
        return {"salt": digests.aspect_salt(self.salt, aspect), "aspect": aspect, "fields": fields}

    def digest(self, aspect: str) -> str:
        return digests.digest(**self.opening(aspect))

    def agrees_with(self, aspect: str, digest: str) -> bool:
        """Whether an aspect still has the logged digest. A retired aspect always agrees."""
        try:
            return aspect not in self.aspects or self.digest(aspect) == digest
        except (ValueError, AttributeError):  # SQLite stores any type in any column
            return False

    @classmethod
    def first_fault(cls) -> str:
        """Describe the first stored value that contradicts the audited fields, or return "".

        `verify_log` calls this, so that a model can check what digests miss, such as counts.
        """
        return ""

    @classmethod
    def first_file_fault(cls) -> str:
        """Describe the first missing or altered file on disk, or return "".

        `verify_log` calls this outside its database snapshot, since files change meanwhile.
        """
        return ""

    def store(self, *aspects: str) -> None:
        """Save these aspects alone, so that a concurrent change to another is not overwritten."""
        self.save(update_fields=[name for aspect in aspects for name in self.aspects[aspect]])
