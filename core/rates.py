"""Limits on how often a client may do something, shared by all processes."""

import ipaddress
from collections import deque
from datetime import UTC, datetime

from django.conf import settings
from django.db import connection
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from core import keys
from core.errors import TooMany
from core.models import RateCount

PERIODS = {
    gettext_noop("second"): 1,
    gettext_noop("minute"): 60,
    gettext_noop("hour"): 3600,
    gettext_noop("day"): 86400,
}
_spent: deque[tuple[str, int]] = deque(maxlen=200)


def client_of(request: HttpRequest) -> str:
    """The client's address, trusting only what the configured proxies appended."""
    hops = request.headers.get("X-Forwarded-For", "").split(",")
    behind_proxies = 0 < settings.PROXIES <= len(hops)
    text = hops[-settings.PROXIES].strip() if behind_proxies else ""
    try:
        address = ipaddress.ip_address(text or request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        # One household holds a whole /64.
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return str(address)


def check(action: str, client: str, rate: tuple[int, str]) -> None:
    """Refuse, without the database, a client that this process has seen over the limit."""
    if _spent and (window := _window(action, client, rate)) in _spent:
        raise _too_many(rate, window[1])


def spend(action: str, client: str, rate: tuple[int, str]) -> None:
    """Count one request, or refuse it. The stored key differs in each window."""
    key, ends = _window(action, client, rate)
    expires_at = connection.ops.adapt_datetimefield_value(datetime.fromtimestamp(ends, UTC))
    with connection.cursor() as cursor:  # the ORM cannot insert-or-increment in one statement
        cursor.execute(
            "INSERT INTO core_ratecount (key, count, expires_at) VALUES (%s, 1, %s) "
            "ON CONFLICT (key) DO UPDATE SET count = core_ratecount.count + 1 RETURNING count",
            [key, expires_at],
        )
        [(count,)] = cursor.fetchall()
    if count > rate[0]:
        _spent.append((key, ends))
        raise _too_many(rate, ends)


def _window(action: str, client: str, rate: tuple[int, str]) -> tuple[str, int]:
    now, seconds = int(timezone.now().timestamp()), PERIODS[rate[1]]
    ends = now - now % seconds + seconds
    return keys.fingerprint("rate", f"{action} {client} {rate[0]} {ends}"), ends


def _too_many(rate: tuple[int, str], ends: int) -> TooMany:
    message = _("The limit is %(limit)d per %(period)s from one connection. Try again later.")
    wait = max(ends - int(timezone.now().timestamp()), 1)
    return TooMany(message % {"limit": rate[0], "period": _(rate[1])}, retry_after=wait)


def forget_expired() -> None:
    RateCount.objects.filter(expires_at__lt=timezone.now()).delete()
