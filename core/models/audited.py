"""The base of every record that `verify_log` compares with the log."""

import secrets
from datetime import UTC, date, datetime
from typing import Any, ClassVar

from django.db import models

from core import digests


def new_salt() -> str:
    return secrets.token_hex(16)


def plain(value: Any) -> Any:
    """A value as the log spells it, the same from either database."""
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
        """What an outsider needs to compute the digest. Only for those who may read the fields."""
        fields = {name: plain(getattr(self, name)) for name in self.aspects[aspect]}
        return {"salt": digests.aspect_salt(self.salt, aspect), "aspect": aspect, "fields": fields}

    def digest(self, aspect: str) -> str:
        return digests.digest(**self.opening(aspect))

    def agrees_with(self, aspect: str, digest: str) -> bool:
        """An aspect that this release does not have was retired, and has nothing to compare."""
        try:
            return aspect not in self.aspects or self.digest(aspect) == digest
        except (ValueError, AttributeError):  # SQLite stores any type in any column
            return False

    @classmethod
    def first_fault(cls) -> str:
        """What else `verify_log` should find wrong, in what follows from the audited fields."""
        return ""

    @classmethod
    def first_file_fault(cls) -> str:
        """The same for files on disk. It runs outside the database's snapshot, as they change."""
        return ""

    def store(self, *aspects: str) -> None:
        """Save these aspects alone, so that a concurrent change to another is not overwritten."""
        self.save(update_fields=[name for aspect in aspects for name in self.aspects[aspect]])
