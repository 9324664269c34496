"""Signing and sending the messages that are owed, and trying again."""

import socket
import ssl
from datetime import datetime, timedelta
from http import HTTPStatus

import standardwebhooks
from django.core.cache import cache
from django.db import transaction
from django.utils import timezone
from django.utils.http import parse_http_date_safe

from core import keys
from core.actors import SYSTEM
from core.jobs import queue
from core.models import Delivery
from core.webhooks import guard, services, transport

# The specification's schedule.
GAPS = [
    timedelta(seconds=5),
    *(timedelta(minutes=minutes) for minutes in (5, 30)),
    *(timedelta(hours=hours) for hours in (2, 5, 10, 14, 20, 24)),
]
KEPT = timedelta(days=30)
_FAILURES: dict[type[Exception], str] = {
    guard.NotPublic: "Not sent: the address is not public",
    socket.gaierror: "The host was not found",
    TimeoutError: "No answer in time",
    ssl.SSLError: "No secure connection",
}


def signed_headers(secret: str, message_id: str, at: datetime, body: str) -> dict[str, str]:
    return {
        "Content-Type": "application/json",
        "User-Agent": "HarmTrace",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(at.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(secret).sign(message_id, at, body),
    }


def deliver_next(webhook_id: int) -> None:
    """Make one attempt, then queue again: a slow receiver's backlog must not hold up mail."""
    owed = Delivery.objects.filter(webhook=webhook_id, webhook__is_active=True)
    owed = owed.exclude(due_at=None).select_related("webhook").order_by("due_at", "pk")
    opens_at = cache.get(_pause_key(webhook_id), timezone.now())
    if opens_at <= timezone.now() and (delivery := owed.filter(due_at__lte=timezone.now()).first()):
        _record(delivery, *_attempt(delivery))
    if due_at := owed.values_list("due_at", flat=True).first():
        delay = max(due_at, opens_at) - timezone.now()
        queue.enqueue("webhook", webhook_id, delay=max(delay, timedelta()))


def _pause_key(webhook_id: int) -> str:
    """The cache key of a receiver's request to pause, which covers all its messages."""
    return f"webhook-pause:{webhook_id}"


def _pause(retry_after: str) -> timedelta:
    """Parse Retry-After (seconds or a date), up to the longest gap between attempts."""
    text, longest = retry_after.strip(), GAPS[-1].total_seconds()
    until = parse_http_date_safe(text) or 0
    seconds = float(text) if text.isdecimal() else until - timezone.now().timestamp()
    return timedelta(seconds=min(max(seconds, 0), longest))


def _attempt(delivery: Delivery) -> tuple[int, str, timedelta]:
    secret = keys.decrypt("webhook", delivery.webhook.sealed_secret) or ""
    headers = signed_headers(secret, delivery.message_id, timezone.now(), delivery.body)
    try:
        status, retry_after = transport.post(delivery.webhook.url, delivery.body.encode(), headers)
    except (OSError, ValueError) as error:
        causes = (cause for kind, cause in _FAILURES.items() if isinstance(error, kind))
        return 0, next(causes, "The connection failed"), timedelta()
    return status, f"HTTP {status}", _pause(retry_after)


@transaction.atomic
def _record(delivery: Delivery, status: int, outcome: str, pause: timedelta) -> None:
    is_delivered, earlier = 200 <= status < 300, len(delivery.outcomes)
    is_over = is_delivered or earlier >= len(GAPS) or delivery.type == services.TEST
    is_still_there = Delivery.objects.filter(pk=delivery.pk).update(
        is_delivered=is_delivered,
        outcomes=[*delivery.outcomes, outcome],
        due_at=None if is_over else timezone.now() + max(GAPS[earlier], pause),
    )
    if pause and not is_delivered:
        cache.set(_pause_key(delivery.webhook_id), timezone.now() + pause, pause.total_seconds())
    if is_still_there and status == HTTPStatus.GONE:
        services.switch_webhook(actor=SYSTEM, webhook=delivery.webhook, is_active=False)


def prune() -> None:
    Delivery.objects.filter(created_at__lt=timezone.now() - KEPT).delete()
