"""Limits on how often a client may do something, shared by all processes."""

import ipaddress
import re
from datetime import UTC, datetime
from threading import Lock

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
MAX_KEPT = 10_000
_drawn: dict[str, int] = {}  # requests that are counted, but not yet made
_drawing = Lock()


def address_of(request: HttpRequest) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The client's address, trusting only what the configured proxies appended."""
    hops = request.headers.get("X-Forwarded-For", "").split(",")
    behind_proxies = 0 < settings.PROXIES <= len(hops)
    text = hops[-settings.PROXIES].strip() if behind_proxies else ""
    if with_port := re.fullmatch(r"\[(.+)\](?::\d+)?|([\d.]+):\d+", text):
        text = with_port[1] or with_port[2]
    try:
        address = ipaddress.ip_address(text or request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def client_of(request: HttpRequest) -> str:
    address = address_of(request)
    if isinstance(address, ipaddress.IPv6Address):  # one household holds a whole /64
        return str(ipaddress.ip_network((address, 64), strict=False))
    return str(address or "unknown")


def spend(action: str, client: str, rate: tuple[int, str]) -> None:
    """Count one request, or refuse it. The stored key differs in each window.

    Of a high limit a process draws a fiftieth at once, so that requests do not queue on one row.
    """
    limit, (key, ends) = rate[0], _window(action, client, rate)
    with _drawing:
        if _drawn.get(key):
            _drawn[key] -= 1
            return
    draw = max(limit // 50, 1)
    expires_at = connection.ops.adapt_datetimefield_value(datetime.fromtimestamp(ends, UTC))
    with connection.cursor() as cursor:  # the ORM cannot insert-or-increment in one statement
        cursor.execute(
            "INSERT INTO core_ratecount (key, count, expires_at) VALUES (%s, %s, %s) ON CONFLICT "
            "(key) DO UPDATE SET count = core_ratecount.count + excluded.count RETURNING count",
            [key, draw, expires_at],
        )
        [(count,)] = cursor.fetchall()
    if (granted := min(draw, limit - (count - draw))) < 1:
        raise _too_many(rate, ends)
    _keep(key, granted - 1)


def refund(action: str, client: str, rate: tuple[int, str]) -> None:
    _keep(_window(action, client, rate)[0], 1)


def _keep(key: str, count: int) -> None:
    with _drawing:
        if count:
            _drawn[key] = _drawn.get(key, 0) + count
        if len(_drawn) > MAX_KEPT:
            del _drawn[next(iter(_drawn))]


def _window(action: str, client: str, rate: tuple[int, str]) -> tuple[str, int]:
    now, seconds = int(timezone.now().timestamp()), PERIODS[rate[1]]
    ends = now - now % seconds + seconds
    return keys.fingerprint("rate", f"{action} {client} {ends}"), ends


def _too_many(rate: tuple[int, str], ends: int) -> TooMany:
    message = _("The limit is %(limit)d per %(period)s from one connection. Try again later.")
    wait = max(ends - int(timezone.now().timestamp()), 1)
    return TooMany(message % {"limit": rate[0], "period": _(rate[1])}, retry_after=wait)


def forget_expired() -> None:
    RateCount.objects.filter(expires_at__lt=timezone.now()).delete()
