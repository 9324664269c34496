"""Referring an incident or a pattern, and answering for it."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from django.db import transaction

from core import clock
from core.actors import SYSTEM, Actor
from core.errors import Conflict, Forbidden, Refused
from core.log import events
from core.log.kinds import EventKind
from core.models import Organisation
from core.rights import Right
from core.text import checked
from incidents.choices import Severity
from incidents.fields import MAX_NOTE
from incidents.grouping.selectors import leads_to
from incidents.models import Incident, Pattern
from incidents.models.referrals import Cause, Referral
from incidents.referrals import news, selectors
from incidents.referrals.events import (
    REFERRAL_ANSWERED,
    REFERRAL_EXPORTED,
    REFERRAL_MADE,
    REFERRAL_OVERDUE,
    REFERRAL_RULED,
    REFERRAL_WITHDRAWN,
)
from incidents.reports import counts
from incidents.reports.locking import for_triage
from supplychain.locking import lock
from supplychain.models import AIModel

USUAL_DAYS, CRITICAL_DAYS = 14, 7
MIN_DAYS, MAX_DAYS = 3, 90


def _due(incident: Incident, due_on: date | None) -> date:
    today = clock.today()
    if due_on is None:
        days = CRITICAL_DAYS if incident.level == Severity.CRITICAL else USUAL_DAYS
        return today + timedelta(days=days)
    if not MIN_DAYS <= (due_on - today).days <= MAX_DAYS:
        message = f"Give the provider between {MIN_DAYS} and {MAX_DAYS} days from today."
        raise Refused(message, field="due_on")
    return due_on


def _refer(
    actor: Actor, incident: Incident, model: AIModel, note: str, due_on: date | None, **more: Any
) -> Referral:
    incident = for_triage(actor, incident)
    if model not in selectors.models_behind(incident):
        raise Refused(f"{model} is not in the lineage of this incident's releases.", field="model")
    waiting = Referral.objects.filter(selectors.WAITING, incident__in=incident.family())
    if twin := waiting.filter(ai_model=model).first():
        raise Conflict(f"Referral {twin.pk} already waits for an answer on {model}.", field="model")
    referral = Referral.objects.create(
        incident=incident,
        ai_model=model,
        note=checked(note, "note", MAX_NOTE),
        by_operator=incident.deployment.deployer_id not in actor.organisations(Right.TRIAGE),
        due_on=_due(incident, due_on),
        **more,
    )
    events.record(
        actor,
        REFERRAL_MADE,
        created=[referral],
        changed=counts.touch(incident),  # or settling could regroup what was handed over
        about=[incident],
        data={"referral": referral.pk, "model": model.pk, "due_on": referral.due_on},
    )
    return referral


@transaction.atomic
def refer(
    *, actor: Actor, incident: Incident, model: AIModel, note: str = "", due_on: date | None = None
) -> Referral:
    """Refer an incident to the provider of one of its models.

    The incident keeps its state and its place in the deployer's queue.
    """
    referral = _refer(actor, incident, model, note, due_on)
    news.referred([referral])
    return referral


@transaction.atomic
def refer_pattern(
    *, actor: Actor, pattern: Pattern, model: AIModel, note: str = "", due_on: date | None = None
) -> list[Referral]:
    """One referral for each of the pattern's incidents on this model that the actor may triage."""
    pattern = Pattern.objects.get(pk=leads_to(pattern.pk))
    incidents = selectors.referable(actor, pattern).get(model)
    if not incidents:
        message = f"You have no incident on {model} in this pattern that is not yet referred."
        raise Refused(message, field="model")
    made = [_refer(actor, incident, model, note, due_on, pattern=pattern) for incident in incidents]
    news.referred(made)
    return made


def speaks_for(actor: Actor, provider: Organisation, right: str = Right.TRIAGE) -> bool:
    """Whether the actor may answer for a provider.

    The operator can pass on the word of a provider that has not joined, and of no other.
    """
    return provider.pk in actor.organisations(right) or (
        actor.is_operator and not provider.is_claimed
    )


def require_provider(actor: Actor, provider: Organisation, right: str = Right.TRIAGE) -> None:
    if not speaks_for(actor, provider, right):
        raise Forbidden(f"This needs the “{right}” right in {provider}.")


def fresh(referral: Referral) -> Referral:
    """The referral as it is now, under its deployment's lock."""
    lock(referral.incident.deployment_id)
    referral = Referral.objects.get(pk=referral.pk)
    if referral.withdrawn_at:
        raise Conflict(f"Referral {referral.pk} was withdrawn.")
    return referral


def change(actor: Actor, kind: EventKind, referral: Referral, aspect: str, **data: Any) -> None:
    data |= {"referral": referral.pk, "model": referral.ai_model_id}
    events.save(actor, kind, referral, aspect, about=[referral.incident.current()], data=data)


def _check_cause(cause: str) -> None:
    if cause not in Cause.values:
        raise Refused(f"The cause is one of: {', '.join(Cause.values)}.", field="cause")


@transaction.atomic
def answer_referrals(
    *, actor: Actor, referrals: Sequence[Referral], answer: str, cause: str, reason: str = ""
) -> None:
    """Record a provider's answer to referrals.

    A dispute can later become an acceptance. An acceptance is final.
    """
    for referral in referrals:
        require_provider(actor, referral.ai_model.provider)
    if answer not in Referral.Answer.values:
        raise Refused("Accept the referral, or dispute it.", field="answer")
    _check_cause(cause)
    reason, is_dispute = checked(reason, "reason", MAX_NOTE), answer == Referral.Answer.DISPUTED
    if is_dispute and not reason:
        raise Refused("A dispute needs a reason.", field="reason")
    if is_dispute and cause == Cause.MODEL:
        raise Refused("If the model itself is the cause, accept the referral.", field="cause")
    for stale in sorted(referrals, key=lambda item: item.incident.deployment_id):
        referral = fresh(stale)
        if referral.answer in (answer, Referral.Answer.ACCEPTED):
            raise Conflict(f"Referral {referral.pk} is already {referral.answer}.")
        referral.answer, referral.cause, referral.reason = answer, cause, reason
        referral.answered_at = referral.answered_at or clock.now()
        referral.is_relayed = referral.ai_model.provider_id not in actor.organisations(Right.TRIAGE)
        change(actor, REFERRAL_ANSWERED, referral, "answer", answer=answer, cause=cause)
        news.decided(referral, REFERRAL_ANSWERED, [referral.incident.deployment.deployer])


@transaction.atomic
def rule(*, actor: Actor, referral: Referral, cause: str, ruling: str) -> None:
    """Record the cause as the operator finds it. The provider's own word stays beside it."""
    actor.require_operator()
    _check_cause(cause)
    referral = fresh(referral)
    referral.ruled_cause = cause
    referral.ruling = checked(ruling, "ruling", MAX_NOTE, required=True)
    change(actor, REFERRAL_RULED, referral, "ruling", cause=cause)
    parties = {referral.incident.deployment.deployer, referral.ai_model.provider}
    news.decided(referral, REFERRAL_RULED, parties)


def may_withdraw(actor: Actor, referral: Referral) -> bool:
    deployer_id = None if referral.by_operator else referral.incident.deployment.deployer_id
    return actor.may(Right.TRIAGE, deployer_id)


@transaction.atomic
def withdraw(*, actor: Actor, referral: Referral) -> None:
    """Take back a referral that has no answer yet. The provider then sees nothing of it."""
    if not may_withdraw(actor, referral):
        raise Forbidden("Only whoever made a referral, or the operator, can withdraw it.")
    referral = fresh(referral)
    if referral.answer or referral.ruled_cause:
        raise Conflict("A referral that is answered or ruled on stays on the record.")
    referral.withdrawn_at = clock.now()
    change(actor, REFERRAL_WITHDRAWN, referral, "withdrawal")


@transaction.atomic
def export(*, actor: Actor, referral: Referral) -> Referral:
    """Log that a copy leaves the site. A provider that has joined reads it here instead."""
    actor.require_operator()
    referral = fresh(referral)
    if referral.ai_model.provider.is_claimed:
        raise Conflict(f"{referral.ai_model.provider} has joined, and reads its referrals here.")
    referral.exported_at = clock.now()
    count = selectors.case(actor, referral).shared.count()
    change(actor, REFERRAL_EXPORTED, referral, "export", reports=count)
    return referral


def remind_overdue() -> None:
    for found in selectors.ignored().filter(reminded_at=None):
        with transaction.atomic():
            lock(found.incident.deployment_id)
            if referral := selectors.overdue().filter(pk=found.pk, reminded_at=None).first():
                referral.reminded_at = clock.now()
                change(SYSTEM, REFERRAL_OVERDUE, referral, "reminder")
                news.referred([referral], REFERRAL_OVERDUE)
