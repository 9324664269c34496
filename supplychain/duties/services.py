"""Assessing a tier, disclosing, and entering the make-up of users. Each adds a version."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from core import clock
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.log.kinds import EventKind
from core.models import Organisation
from core.models.audited import new_salt
from core.rights import Right
from core.text import checked
from supplychain.duties import questions, selectors, tiers
from supplychain.duties.events import (
    BASE_RATES_ENTERED,
    DISCLOSURE_MADE,
    TIER_ASSESSED,
    TIER_OVERRULED,
    TIER_RESTORED,
)
from supplychain.duties.questions import Subject
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.models.duties import Assessment, Audience, BaseRates, Disclosure, Source, Tier

MAX_TEXT = 4000
MIN_SHARE = 0.0001
ROUNDING = 0.02  # by which shares in whole percents may add up to more than 1


def _source(actor: Actor) -> Source:
    return Source.OPERATOR if actor.is_operator else Source.DEPLOYER


def _revise(actor: Actor, kind: EventKind, deployment: Deployment, **changes: Any) -> Assessment:
    """Add a row that differs from the last by these changes, unless they change nothing."""
    lock(deployment.pk)
    row = deployment.assessments.last() or Assessment(deployment=deployment)
    if row.pk and all(getattr(row, name) == value for name, value in changes.items()):
        return row
    row.tier_before = selectors.tier_of(deployment)
    row.pk, row.salt, row.recorded_at, row.source = None, new_salt(), clock.now(), _source(actor)
    if not row.is_overruled:
        row.reason = ""  # it was the reason for lifting a ruling
    for name, value in changes.items():
        setattr(row, name, value)
    if not row.is_overruled:
        row.tier = tiers.by_rule(row)
    data = {"deployment": deployment.pk, "tier": row.tier and int(row.tier)}
    events.save(actor, kind, row, about=[deployment], data=data)
    return row


@transaction.atomic
def assess(
    *,
    actor: Actor,
    deployment: Deployment,
    severity: str,
    is_unavoidable: bool,
    reach: str,
    hits_disadvantaged: bool,
) -> Assessment:
    """Answer the rule's four questions. A tier that the operator set stands all the same."""
    actor.require(Right.RELEASE, deployment.deployer_id)
    return _revise(
        actor,
        TIER_ASSESSED,
        deployment,
        severity=Assessment.Severity(severity),
        is_unavoidable=is_unavoidable,
        reach=Assessment.Reach(reach),
        hits_disadvantaged=hits_disadvantaged,
    )


@transaction.atomic
def overrule(*, actor: Actor, deployment: Deployment, tier: int | None, reason: str) -> Assessment:
    """Set the tier, or with None give it back to the rule. The reason is public."""
    actor.require_operator()
    reason = checked(reason, "reason", MAX_TEXT, required=True)
    if tier is not None:
        ruling = {"is_overruled": True, "tier": Tier(tier)}
        return _revise(actor, TIER_OVERRULED, deployment, reason=reason, **ruling)
    last = deployment.assessments.last()
    if not (last and last.is_overruled):
        raise Conflict("The rule already sets this tier.", field="tier")
    return _revise(actor, TIER_RESTORED, deployment, reason=reason, is_overruled=False)


@transaction.atomic
def disclose(
    *,
    actor: Actor,
    subject: Subject,
    texts: Mapping[str, str],
    audiences: Mapping[str, str] | None = None,
) -> Disclosure | None:
    """Change the fields named, and keep the others. An empty text takes a field back."""
    actor.require(Right.RELEASE, questions.organisation_of(subject).pk)
    asked, audiences = {item.name: item for item in questions.asked_of(subject)}, audiences or {}
    if unknown := sorted({*texts, *audiences} - set(asked)):
        raise Refused(f"There is no field “{unknown[0][:40]}”. The fields are: {', '.join(asked)}.")
    for name, audience in audiences.items():
        if asked[name].is_always_public and audience != Audience.PUBLIC:
            raise Refused(f"“{asked[name].label}” is always public.", field=name)
    if isinstance(subject, Deployment):
        lock(subject.pk)
    else:
        Organisation.objects.select_for_update(no_key=True).get(pk=subject.pk)
    last = subject.disclosures.last()
    was = (last.texts, last.audiences) if last else ({}, {})
    said = was[0] | {name: checked(text, name, MAX_TEXT) for name, text in texts.items()}
    chosen = was[1] | {name: Audience(audience).value for name, audience in audiences.items()}
    said = {name: text for name, text in said.items() if text}
    chosen = {name: audience for name, audience in chosen.items() if audience != Audience.PUBLIC}
    if (said, chosen) == was:
        return last
    made = subject.disclosures.create(
        version=last.version + 1 if last else 1,
        by_operator=actor.is_operator,
        texts=said,
        audiences=chosen,
    )
    data = {"deployment": made.deployment_id, "provider": made.provider_id, "version": made.version}
    events.record(actor, DISCLOSURE_MADE, created=[made], about=[subject], data=data)
    return made


def _check_shares(shares: Mapping[str, float]) -> None:
    labels, totals = questions.group_labels(), Counter[str]()
    if not shares:
        raise Refused("Give the share of at least one group.", field="shares")
    for group, share in shares.items():
        if group not in labels:
            message = f"There is no group “{group[:40]}”. The groups are: {', '.join(labels)}."
            raise Refused(message, field="shares")
        if not MIN_SHARE <= share <= 1:
            message = f"The share of {group} must be from {MIN_SHARE} to 1."
            raise Refused(message, field="shares")
        totals[group.partition("=")[0]] += round(share / MIN_SHARE)
    attribute, total = totals.most_common(1)[0]
    if total * MIN_SHARE > 1 + ROUNDING:
        label = questions.groups[attribute][0]
        message = f"The shares under “{label}” add up to {total * MIN_SHARE:.0%}, over 100%."
        raise Refused(message, field="shares")


@transaction.atomic
def enter_base_rates(
    *, actor: Actor, deployment: Deployment, shares: Mapping[str, float], basis: str
) -> BaseRates:
    """Record each group's share of users, by `attribute=value`. Groups may be left out."""
    actor.require(Right.RELEASE, deployment.deployer_id)
    _check_shares(shares)
    content = {
        "source": _source(actor),
        "shares": {group: round(share, 6) for group, share in shares.items()},
        "basis": checked(basis, "basis", MAX_TEXT, required=True),
    }
    lock(deployment.pk)
    last = deployment.base_rates.last()
    if last and all(getattr(last, name) == value for name, value in content.items()):
        return last
    made = BaseRates(deployment=deployment, version=last.version + 1 if last else 1, **content)
    data = {"deployment": deployment.pk, "version": made.version, "source": made.source}
    events.save(actor, BASE_RATES_ENTERED, made, about=[deployment], data=data)
    return made
