"""Changing webhooks, and owing them messages."""

import base64
import json
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction

from core import clock, keys
from core.actors import Actor
from core.errors import Conflict, Refused
from core.jobs import queue
from core.log import events
from core.log.kinds import EventKind
from core.models import Delivery, Organisation, Webhook
from core.rights import Right
from core.webhooks import guard
from core.webhooks.events import WEBHOOK_ADDED, WEBHOOK_REMOVED, WEBHOOK_SWITCHED, WEBHOOK_TESTED

MAX_WEBHOOKS = 5
MAX_URL = 500
TEST = "webhook.test"


def _check_url(url: str) -> None:
    try:
        URLValidator(["http", "https"])(url)
        parts = urlsplit(url)
        is_usable = url.isascii() and url.isprintable() and "@" not in parts.netloc
        is_usable &= len(url) <= MAX_URL and parts.port != 0
    except (ValidationError, ValueError):
        is_usable = False
    if not is_usable:
        message = f"Give a web address of up to {MAX_URL} ASCII characters, with no user name."
        raise Refused(message, field="url")
    with suppress(ValueError):  # a host's name is vetted at each connection
        if not guard.is_allowed(parts.hostname or ""):
            raise Refused("That address is not public.", field="url")


@transaction.atomic
def add_webhook(*, actor: Actor, organisation: Organisation, url: str) -> tuple[Webhook, str]:
    """A new webhook and its secret, which is not shown again."""
    actor.require(Right.MANAGE, organisation.pk)
    _check_url(url)
    if organisation.webhooks.count() >= MAX_WEBHOOKS:
        raise Conflict(f"An organisation can have {MAX_WEBHOOKS} webhooks.")
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    sealed = keys.encrypt("webhook", secret)
    webhook = Webhook(organisation=organisation, url=url, sealed_secret=sealed)
    events.save(actor, WEBHOOK_ADDED, webhook)
    return webhook, secret


@transaction.atomic
def switch_webhook(*, actor: Actor, webhook: Webhook, is_active: bool) -> None:
    actor.require(Right.MANAGE, webhook.organisation_id)
    webhook.is_active = is_active
    events.save(actor, WEBHOOK_SWITCHED, webhook, "activity", data={"active": is_active})
    if not is_active:
        webhook.deliveries.update(due_at=None)


@transaction.atomic
def remove_webhook(*, actor: Actor, webhook: Webhook) -> None:
    actor.require(Right.MANAGE, webhook.organisation_id)
    events.record(actor, WEBHOOK_REMOVED, deleted=[webhook])
    webhook.delete()


@transaction.atomic
def send_test(*, actor: Actor, webhook: Webhook) -> None:
    actor.require(Right.MANAGE, webhook.organisation_id)
    if not webhook.is_active:
        raise Conflict("Switch the webhook on first.")
    events.record(actor, WEBHOOK_TESTED, about=[webhook])
    _owe(webhook, TEST, [{"webhook": webhook.pk}], clock.now())


def publish(
    organisation_id: int, kind: str, items: Sequence[Mapping[str, Any]], at: datetime
) -> None:
    """Owe the organisation's webhooks a message for each item, in the caller's transaction."""
    if isinstance(kind, EventKind) and not kind.webhook:
        raise ValueError(f"The event “{kind}” is not declared with a webhook.")
    for webhook in Webhook.objects.filter(organisation=organisation_id, is_active=True):
        _owe(webhook, kind, items, at)


def _owe(webhook: Webhook, kind: str, items: Sequence[Mapping[str, Any]], at: datetime) -> None:
    bodies = (json.dumps({"type": kind, "timestamp": at.isoformat(), "data": d}) for d in items)
    Delivery.objects.bulk_create(Delivery(webhook=webhook, type=kind, body=b) for b in bodies)
    queue.enqueue("webhook", webhook.pk)
