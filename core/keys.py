"""Keyed hashes and encryption, each with its own key derived from the site's secret."""

import base64
import hmac

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings


def derive(purpose: str, message: bytes = b"") -> bytes:
    # Not `hmac.digest`, which hands the interpreter to another thread however short its input.
    key = hmac.new(settings.SECRET_KEY.encode(), purpose.encode(), "sha256").digest()
    return hmac.new(key, message, "sha256").digest()


def fingerprint(purpose: str, text: str) -> str:
    """A hash that can be looked up, but not guessed at by someone who holds only the database."""
    return derive(purpose, text.encode(errors="replace")).hex()


def _cipher(purpose: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(derive(f"encrypt {purpose}")))


def encrypt(purpose: str, text: str) -> str:
    return _cipher(purpose).encrypt(text.encode()).decode()


def decrypt(purpose: str, token: str, *, max_age: int | None = None) -> str | None:
    """The text, or None if the token is forged, damaged or older than `max_age` seconds."""
    try:
        return _cipher(purpose).decrypt(token.encode(errors="replace"), ttl=max_age).decode()
    except InvalidToken:
        return None
