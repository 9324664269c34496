"""The base of every record that `verify_log` compares with the log."""

import hashlib
import secrets
from datetime import UTC, date, datetime
from typing import Any, ClassVar

import rfc8785
from django.db import models

DIGEST_VERSION = "v1"


def new_salt() -> str:
    return secrets.token_hex(16)


def plain(value: Any) -> Any:
    """A value as the log spells it, the same from either database."""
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

    def digest(self, aspect: str) -> str:
        fields = {name: plain(getattr(self, name)) for name in self.aspects[aspect]}
        digest = hashlib.sha256(rfc8785.dumps([self.salt, aspect, fields]))
        return f"{DIGEST_VERSION}:{digest.hexdigest()}"

    @classmethod
    def first_fault(cls) -> str:
        """What else `verify_log` should find wrong, in what follows from the audited fields."""
        return ""

    def store(self, *aspects: str) -> None:
        """Save these aspects alone, so that a concurrent change to another is not overwritten."""
        self.save(update_fields=[name for aspect in aspects for name in self.aspects[aspect]])
