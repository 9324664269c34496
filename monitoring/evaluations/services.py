"""Recording evaluations and protocols. There is no way to edit, delete or unpublish one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import IO, Any

from django.db import transaction
from django.db.models import Q

from core import clock
from core.actors import Actor
from core.errors import Conflict, Forbidden, Refused
from core.log import events
from monitoring.engine import outcomes
from monitoring.evaluations import authors, selectors, uploads
from monitoring.evaluations.cards import reading
from monitoring.evaluations.events import (
    EVALUATION_PUBLISHED,
    EVALUATION_RECORDED,
    EVALUATION_RETRACTED,
    PROTOCOL_LOGGED,
    PROTOCOL_PUBLISHED,
)
from monitoring.evaluations.outcomes import table
from monitoring.models.evaluations import Data, Evaluation, Level, Protocol, Stage, Statement
from supplychain.models import AIModel, Release
from supplychain.versions import release_named

Subject = AIModel | Release
Method = Evaluation.Method

MAX_TITLE = 200
MAX_SUMMARY = 5_000
MAX_LINK = 500
MAX_PLAN = 10_000
MAX_RUNS = 1_000
MAX_NAME = 100  # of a group, a column or an outcome
MAX_NAMES = 50


@dataclass(frozen=True)
class Entry:
    """What the author says of an evaluation."""

    stage: str
    data: str = Data.SYNTHETIC
    level: int = Level.SYSTEM
    title: str = ""
    summary: str = ""
    link: str = ""
    performed_on: date | None = None  # today, unless given
    protocol: Protocol | None = None
    is_public: bool = False


def scope_of(subject: Subject) -> authors.Scope:
    return subject.deployment if isinstance(subject, Release) else subject


def make_rule(
    measure: str = "",
    threshold: float | None = None,
    reference: str = "",
    expected: Sequence[str] = (),
) -> outcomes.Rule:
    measure = measure or outcomes.RATIO
    is_ratio = measure == outcomes.RATIO
    if threshold is None:
        threshold = 0.8 if is_ratio else 0.05
    if not 0 < threshold < 1:
        raise Refused("Give a number between 0 and 1, such as 0.8.", field="threshold")
    return outcomes.Rule(measure, threshold, reference if is_ratio else "", list(expected))


def _lock(protocol: Protocol) -> Protocol:
    """Lock a protocol, so that no run slips in unpublished while it is being published."""
    return Protocol.objects.select_for_update(no_key=True).get(pk=protocol.pk)


@transaction.atomic
def log_protocol(
    *,
    actor: Actor,
    scope: authors.Scope,
    title: str,
    plan: str,
    rule: outcomes.Rule,
    planned_runs: int = 1,
    is_public: bool = False,
) -> Protocol:
    protocol = Protocol(
        **selectors.of(scope),
        **vars(rule),
        standing=authors.require_standing(actor, scope),
        author=actor.user,
        title=title,
        plan=plan,
        planned_runs=planned_runs,
        is_public=is_public,
    )
    events.save(actor, PROTOCOL_LOGGED, protocol)
    return protocol


def _follow(actor: Actor, run: Evaluation, protocol: Protocol) -> None:
    if protocol.scope != run.scope or not authors.is_author(actor, protocol):
        raise Refused("That is not one of your protocols for this subject.", field="protocol")
    if run.is_public and not protocol.is_public:
        raise Refused(
            "Its protocol is not published. Publish the protocol, which publishes every run.",
            field="is_public",
        )
    earlier = Evaluation.objects.filter(
        Q(sha256=run.sha256) | Q(content=run.content), recorded_at__lt=protocol.recorded_at
    )
    was_known = bool(run.content) and earlier.filter(**selectors.of(run.scope)).exists()
    run.was_planned = run.performed_on >= protocol.recorded_at.date() and not was_known
    run.is_public = protocol.is_public


@transaction.atomic
def record(*, actor: Actor, subject: Subject, entry: Entry, **results: Any) -> Evaluation:
    scope, release = scope_of(subject), subject if isinstance(subject, Release) else None
    standing = authors.require_standing(actor, scope)
    performed_on = entry.performed_on or clock.today()
    if performed_on > clock.today() + timedelta(days=1):
        raise Refused("Its date is in the future. Log a protocol instead.", field="performed_on")
    if entry.stage == Stage.AFTER and release and performed_on < (release.starts_on or date.min):
        early = f"It was done before the release went live, on {release.starts_on}."
        raise Refused(early, field="stage")
    evaluation = Evaluation(
        **vars(entry) | {"performed_on": performed_on},
        **selectors.of(scope),
        **results,
        release=release,
        standing=standing,
        author=actor.user,
    )
    evaluation.title = entry.title or evaluation.get_method_display()
    if entry.protocol:
        _follow(actor, evaluation, _lock(entry.protocol))
    data = {"method": evaluation.method, "protocol": evaluation.protocol_id}
    events.save(actor, EVALUATION_RECORDED, evaluation, data=data)
    return evaluation


def add_card(*, actor: Actor, subject: Subject, entry: Entry, file: IO[bytes]) -> Evaluation:
    """Record an evaluation from a card.

    The card itself says when it was made, and which level it reaches.
    """
    authors.require_standing(actor, scope_of(subject))
    sha256, card = uploads.fingerprint(file), reading.read(file)
    entry = replace(
        entry,
        title=entry.title or f"Fairness Card: {card['system']['name']}"[:MAX_TITLE],
        level=Level.SYSTEM if reading.is_served(card) else Level.MODEL,
        performed_on=reading.evaluated_on(card) or entry.performed_on,
    )
    results = {"method": Method.CARD, "sha256": sha256, "content": json.dumps(card)}
    return record(actor=actor, subject=subject, entry=entry, **results)


def _subjects(subject: Subject, versions: list[str]) -> list[Subject]:
    """What each part of a table is about. Releases are never pooled."""
    if versions == [""] or (isinstance(subject, AIModel) and len(versions) == 1):
        return [subject]
    if isinstance(subject, AIModel):
        raise Refused("The table names several releases. Give one table a model.", field="file")
    releases, found = list(subject.deployment.releases.all()), []
    for version in versions:
        named = release_named(releases, version)
        if named is None:
            told = f"name the release “{version[:100]}”" if version else "name no release"
            known = ", ".join(map(str, releases[-10:]))
            raise Refused(f"Some rows {told}. The releases are: {known}.", field="file")
        found.append(named)
    return list(found)


def add_audit(
    *,
    actor: Actor,
    subject: Subject,
    entry: Entry,
    file: IO[bytes],
    rule: outcomes.Rule | None = None,
    layout: table.Layout | None = None,
) -> list[Evaluation]:
    """One audit for each release that the table names. A protocol's rule overrides `rule`."""
    authors.require_standing(actor, scope_of(subject))
    rule = entry.protocol.rule if entry.protocol else rule or make_rule()
    sha256 = uploads.fingerprint(file)
    tallies = table.count(file, layout or table.Layout(), rule.measure)
    audits: list[dict[str, Any]] = []
    for about, tally in zip(_subjects(subject, list(tallies)), tallies.values(), strict=True):
        groups = sorted({cell.group for cell in tally.cells})
        if rule.reference and outcomes.absent([rule.reference], groups):
            lacking = f"No case is in the group “{rule.reference}”. Found: {', '.join(groups)}."
            raise Refused(lacking, field="reference")
        finding = outcomes.judge(tally.cells, rule).finding
        audits.append({"subject": about, "content": json.dumps(vars(tally)), "finding": finding})
    shared = {"method": Method.OUTCOMES, "sha256": sha256, **vars(rule)}
    with transaction.atomic():
        return [record(actor=actor, entry=entry, **shared, **audit) for audit in audits]


def _require_manager(actor: Actor, item: Statement) -> None:
    if not authors.may_manage(actor, item):
        raise Forbidden("Only whoever recorded this, or the operator, can do that.")
    if isinstance(item, Evaluation) and item.method == Method.RETEST:
        raise Conflict("A retest stays with its incident, as it was recorded.")


@transaction.atomic
def publish(*, actor: Actor, item: Evaluation | Protocol) -> None:
    """Make an evaluation or a protocol public.

    For good. A protocol and its runs go together, so that the best cannot be shown alone.
    """
    _require_manager(actor, item)
    protocol = item if isinstance(item, Protocol) else item.protocol
    for each in [_lock(protocol), *protocol.runs.all()] if protocol else [item]:
        if not each.is_public:
            each.is_public = True
            kind = PROTOCOL_PUBLISHED if isinstance(each, Protocol) else EVALUATION_PUBLISHED
            events.save(actor, kind, each, "audience")


@transaction.atomic
def retract(*, actor: Actor, evaluation: Evaluation, reason: str) -> None:
    """Retract an evaluation. It stays on show with the reason, and stops filling its cell."""
    _require_manager(actor, evaluation)
    evaluation = Evaluation.objects.select_for_update(no_key=True).get(pk=evaluation.pk)
    if evaluation.retracted_at:
        raise Conflict("It has already been retracted.")
    evaluation.retracted_at, evaluation.retraction = clock.now(), reason
    events.save(actor, EVALUATION_RETRACTED, evaluation, "retraction")
