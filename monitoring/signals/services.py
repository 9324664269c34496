"""Raising signals, telling their owners once, and answering them."""

from collections.abc import Sequence
from math import exp, log

from django.conf import settings
from django.db import transaction

from core import clock
from core.accounts.selectors import triagers
from core.actors import SYSTEM, Actor
from core.errors import Conflict, Refused
from core.log import events
from core.models import User
from core.organisations import notices
from core.rights import Right
from core.text import checked
from core.webhooks import services as webhooks
from incidents.alerts.services import MAX_LINKS
from incidents.fields import MAX_NOTE
from monitoring.models.signals import Signal
from monitoring.signals.events import SIGNAL_ACKNOWLEDGED, SIGNAL_DISMISSED, SIGNAL_RAISED

MAX_KEPT = 1e9  # larger figures are stored as this, which both databases give back unchanged


def kept(value: float) -> float:
    return round(min(float(value), MAX_KEPT), 2)


def kept_evidence(log_evidence: float) -> float:
    return max(kept(exp(min(log_evidence, log(MAX_KEPT) + 1))), 0.01)


def _about(signal: Signal) -> dict[str, list]:
    return {"about": [signal.incident] if signal.incident else []}


@transaction.atomic
def raise_signals(found: Sequence[Signal]) -> list[Signal]:
    """Store the new signals about one subject, and send one mail that names no group."""
    known = set(Signal.objects.filter(key__in=[s.key for s in found]).values_list("key", flat=True))
    new = [signal for signal in found if signal.key not in known]
    if not new:
        return []
    for signal in new:
        data = {"kind": signal.kind}
        data |= {name: signal.facts[name] for name in ("outcome", "rests_on") if signal.fix}
        events.save(SYSTEM, SIGNAL_RAISED, signal, data=data, **_about(signal))
    first = new[0]
    told = set(triagers(first.owner))
    if first.kind == Signal.Kind.UPSTREAM:
        told |= set(User.objects.filter(is_operator=True, is_active=True))
    context = {"subject": first.subject, "count": len(new), "signals": new[:MAX_LINKS]}
    notices.send(told, "signals", context)
    payloads = [
        {
            "signal": signal.pk,
            "kind": signal.kind,
            "deployment": signal.deployment.slug if signal.deployment else None,
            "incident": signal.incident_id,
            "url": settings.SITE_URL + signal.get_absolute_url(),
        }
        for signal in new
    ]
    webhooks.publish(first.owner.pk, SIGNAL_RAISED, payloads, clock.now())
    return new


@transaction.atomic
def answer_signal(*, actor: Actor, signal: Signal, state: Signal.State, reason: str = "") -> Signal:
    """Acknowledge or dismiss it, once. Neither changes what it found, nor a fix's verdict."""
    actor.require(Right.TRIAGE, signal.owner.pk)
    signal = Signal.objects.select_for_update().get(pk=signal.pk)
    if signal.state != Signal.State.OPEN:
        raise Conflict(f"This signal has already been {signal.state}.")
    signal.reason = checked(reason, "reason", MAX_NOTE)
    if state == Signal.State.DISMISSED and not signal.reason:
        raise Refused("Say why this signal needs no action.", field="reason")
    signal.state, signal.answered_by, signal.answered_at = state, actor.user, clock.now()
    data = {"signal": signal.pk, "kind": signal.kind}
    kind = SIGNAL_DISMISSED if state == Signal.State.DISMISSED else SIGNAL_ACKNOWLEDGED
    events.save(actor, kind, signal, "answer", data=data, **_about(signal))
    return signal
