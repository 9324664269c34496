"""The cache, in the database. Only what the site itself wrote there is unpickled.

Django's own backend unpickles any row, so whoever could write to the database could run code
beside the site's key.
"""

import base64
import hmac
import io
import pickle
from collections.abc import Iterable
from typing import Any, NoReturn

from django.core.cache.backends.db import DatabaseCache
from django.db import connection
from django.utils import timezone

from core import keys

MAC_BYTES = 32


class SignedCache(DatabaseCache):
    def make_key(self, key: Any, version: int | None = None) -> str:
        """Sign-in limits put the client's address in their keys, so keys are stored hashed."""
        return keys.fingerprint("cache", super().make_key(key, version))

    def _base_set(self, mode: str, key: str, value: Any, timeout: Any) -> Any:
        pickled = pickle.dumps(value)
        return super()._base_set(mode, key, _mac(key, pickled) + pickled, timeout)  # type: ignore[misc]

    def get_many(self, keys: Iterable[Any], version: int | None = None) -> dict[Any, Any]:
        found = {key: _read(self.make_key(key, version)) for key in keys}
        return {key: pickle.loads(pickled) for key, pickled in found.items() if pickled}


class _DataOnlyUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError


def _read(key: str) -> bytes | None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT value FROM core_cache WHERE cache_key = %s AND expires >= %s", [key, _now()]
        )
        row = cursor.fetchone()
    try:
        signed = _DataOnlyUnpickler(io.BytesIO(base64.b64decode(row[0]))).load()
        mac, pickled = signed[:MAC_BYTES], signed[MAC_BYTES:]
        return pickled if hmac.compare_digest(mac, _mac(key, pickled)) else None
    except Exception:  # no row, or a damaged one, for which pickle may raise anything
        return None


def _mac(key: str, pickled: bytes) -> bytes:
    return keys.derive("cached", key.encode() + pickled)


def _now() -> Any:
    return connection.ops.adapt_datetimefield_value(timezone.now())


def forget_expired() -> None:
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM core_cache WHERE expires < %s", [_now()])
