"""The salted digests by which events vouch for records. No Django here."""

import hashlib
import hmac
from typing import Any

import rfc8785

VERSION = "v1"


def aspect_salt(record_salt: str, aspect: str) -> str:
    """Derive one aspect's salt from its record's.

    Each aspect has its own, so that disclosing one lets nobody guess at another.
    """
    return hmac.new(record_salt.encode(), aspect.encode(), "sha256").digest()[:16].hex()


def digest(salt: str, aspect: str, fields: dict[str, Any]) -> str:
    return f"{VERSION}:{hashlib.sha256(rfc8785.dumps([salt, aspect, fields])).hexdigest()}"
