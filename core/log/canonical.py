"""Canonical JSON, by RFC 8785. No Django here."""

import json
from typing import Any

import rfc8785

_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def dumps(value: Any) -> bytes:
    """The standard library is several times as fast, and spells most values the same."""
    try:
        return _ENCODER.encode(value).encode() if _is_usual(value) else rfc8785.dumps(value)
    except UnicodeEncodeError:
        return rfc8785.dumps(value)  # which names the fault


def _is_usual(value: Any) -> bool:
    """The two differ on floats, on huge integers, and on the order of keys outside ASCII."""
    kind = type(value)
    if kind is dict:
        has_plain_keys = all(type(key) is str and key.isascii() for key in value)
        return has_plain_keys and all(map(_is_usual, value.values()))
    if kind is list:
        return all(map(_is_usual, value))
    return kind is str or kind is bool or value is None or (kind is int and abs(value) < 2**53)
