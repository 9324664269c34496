"""People's merges, splits and moves, and undoing them."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import Max

from core import clock
from core.actors import Actor, Right
from core.batches import batches
from core.errors import Conflict, Refused
from core.jobs import queue
from core.log import events
from incidents import states
from incidents.models import Correction, Evidence, Incident, PassedOver, Report, SecondLink
from incidents.services import tally
from incidents.services.locking import for_triage, report_for_triage
from incidents.services.placement import Moves
from supplychain.models import Deployment
from supplychain.services import lock

Kind, Status = Correction.Kind, Report.Status


@transaction.atomic
def merge(*, actor: Actor, target: Incident, incident_ids: Collection[int]) -> Correction:
    return pull_in(actor=actor, target=target, incident_ids=incident_ids)


@transaction.atomic
def pull_in(
    *,
    actor: Actor,
    target: Incident,
    report_ids: Collection[int] = (),
    incident_ids: Collection[int] = (),
) -> Correction:
    """Move reports, with their copies, and whole incidents into the target."""
    target = for_triage(actor, target)
    moves = Moves(target.deployment_id, {target.pk: target})
    found = list(target.deployment.incidents.filter(pk__in=incident_ids))
    if len(found) != len(set(incident_ids)):
        raise Refused("Only incidents of the same deployment can be merged.", field="incidents")
    sources = {moves.current(incident.pk).pk for incident in found} - {target.pk}
    whole = Report.objects.filter(incident__in=sources).values_list("pk", flat=True)
    chosen = {*whole, *_with_copies(target.deployment, report_ids)}
    return _correct(actor, Kind.MOVE if report_ids else Kind.MERGE, moves, target, chosen)


@transaction.atomic
def split(*, actor: Actor, deployment: Deployment, report_ids: Collection[int]) -> Correction:
    """Give reports, with their copies, an incident of their own."""
    actor.require(Right.TRIAGE, deployment.deployer_id)
    lock(deployment.pk)
    moves = Moves(deployment.pk)
    [target] = moves.open()
    correction = _correct(actor, Kind.SPLIT, moves, target, _with_copies(deployment, report_ids))
    if len(moves.emptied) == 1 and set(moves.origins.values()) == {moves.emptied[0].pk}:
        raise Refused("That is the whole incident. Leave at least one report behind.")
    return correction


def _with_copies(deployment: Deployment, report_ids: Collection[int]) -> set[int]:
    movable = deployment.reports.filter(erased_at=None).exclude(status=Status.QUARANTINED)
    ids: set[int] = set()
    for batch in batches(set(report_ids)):
        voices = list(movable.filter(pk__in=batch).values_list("voice", flat=True))
        if len(voices) != len(batch):
            raise Refused("Only reports of the same deployment can be moved.", field="reports")
        ids |= set(movable.filter(voice__in=voices).values_list("pk", flat=True))
    return ids


def _correct(actor: Actor, kind: str, moves: Moves, target: Incident, ids: set[int]) -> Correction:
    moves.send(dict.fromkeys(sorted(ids), target.pk))
    if not moves.origins:
        raise Refused("Nothing would move. Choose a report or incident from elsewhere.")
    _touch_all(moves)
    correction = Correction.objects.create(
        deployment_id=moves.deployment_id,
        kind=kind,
        target=target,
        origins=[list(pair) for pair in moves.origins.items()],
        emptied=[incident.pk for incident in moves.emptied],
        inherited=_inherit(moves, target),
        last_evidence=Evidence.objects.aggregate(pk=Max("pk"))["pk"] or 0,
    )
    moves.created.append(correction)
    moves.commit(actor, f"correction.{kind}", correction=correction.pk)
    return correction


def _touch_all(moves: Moves) -> None:
    """Both sides of a correction are a person's decision, which settling must keep."""
    ids = {*moves.joined, *filter(None, moves.origins.values())}
    moves.load(ids)
    for pk in ids:
        moves.changed += tally.touch(moves.incidents[pk])


def _values(incident: Incident, aspect: str) -> list[Any]:
    return [getattr(incident, name) for name in Incident.aspects[aspect]]


def _adopt(moves: Moves, incident: Incident, aspect: str, values: list[Any]) -> None:
    for name, value in zip(Incident.aspects[aspect], values, strict=True):
        setattr(incident, name, value)
    incident.store(aspect)
    moves.changed.append((incident, aspect))


def _inherit(moves: Moves, target: Incident) -> dict[str, list[Any]]:
    """Take over a fix and a public page, so that a merge can bury neither.

    A fix that has failed or is still owed goes before one that looks fine, and then the newest.
    The operator's public page goes before the deployer's.
    """

    def by_fix(item: Incident) -> tuple[bool, int]:
        return bool(item.fix_id) and item.state in states.OPEN, item.fix_id or 0

    def by_page(item: Incident) -> int:
        return 1 + item.publication.by_operator if item.publication else 0

    everyone = [target, *moves.emptied]
    donors = {"state": max(everyone, key=by_fix), "publication": max(everyone, key=by_page)}
    inherited = {}
    for aspect, donor in donors.items():
        if donor is not target:
            inherited[aspect] = [_values(target, aspect), _values(donor, aspect)]
            _adopt(moves, target, aspect, _values(donor, aspect))
    return inherited


@transaction.atomic
def undo(*, actor: Actor, correction: Correction) -> None:
    """Send back the reports that are still where the correction put them."""
    target = for_triage(actor, correction.target)
    correction = Correction.objects.get(pk=correction.pk)
    if correction.undone_at:
        raise Conflict("This has already been undone.")
    moves = Moves(target.deployment_id, {target.pk: target})
    members = set(target.reports.values_list("pk", flat=True))
    origins = {report: origin for report, origin in correction.origins if report in members}
    moves.load(origins.values())
    for pk in set(correction.emptied) & set(origins.values()):
        if moves.incidents[pk].merged_into_id:
            moves.redirect(moves.incidents[pk], None)
    homes = {pk: moves.current(origin).pk for pk, origin in origins.items() if origin}
    moves.put([pk for pk in origins if pk not in homes], None, Status.SET_ASIDE)
    moves.send({pk: home for pk, home in homes.items() if home != target.pk})
    if not moves.origins:
        raise Conflict("These reports have been moved since. Undo the later change first.")
    if target.pk == correction.target_id:
        _disinherit(moves, target, correction)
    for emptied in moves.emptied:  # a split's incident may have gained a fix or a public page
        _inherit(moves, moves.current(emptied.pk))
    _touch_all(moves)
    _forget_evidence(actor, correction, list(moves.origins))
    correction.undone_at = clock.now()
    correction.store("undoing")
    moves.changed.append((correction, "undoing"))
    moves.commit(actor, "correction.undone", correction=correction.pk)
    queue.enqueue("settle", target.deployment_id)  # for any that had not been grouped yet


def _disinherit(moves: Moves, target: Incident, correction: Correction) -> None:
    for aspect, (old, new) in correction.inherited.items():
        if _values(target, aspect)[-1] == new[-1]:  # it still has that fix, or that public page
            _adopt(moves, target, aspect, old)


def _forget_evidence(actor: Actor, correction: Correction, report_ids: list[int]) -> None:
    """Reports that only this correction brought to a fix say nothing about that fix."""
    for batch in batches(report_ids):
        rows = Evidence.objects.filter(
            pk__gt=correction.last_evidence,
            worked=None,
            fix__recorded_at__lt=correction.made_at,
            incident=correction.target,
            report__in=batch,
        )
        if stale := list(rows):
            events.record(actor, "evidence.withdrawn", deleted=stale)
            rows.delete()


@transaction.atomic
def pass_over(*, actor: Actor, incident: Incident, report_ids: Collection[int]) -> None:
    """Remember that these reports were offered for the incident, and do not belong in it."""
    incident = for_triage(actor, incident)
    known = incident.passed_over.values("report")
    offered = incident.deployment.reports.filter(pk__in=report_ids).exclude(incident=incident)
    rows = [
        PassedOver(incident=incident, report=r) for r in offered.exclude(pk__in=known).only("pk")
    ]
    if rows:
        PassedOver.objects.bulk_create(rows)
        events.record(actor, "reports.passed_over", created=rows, changed=tally.touch(incident))


@transaction.atomic
def link_report(
    *, actor: Actor, report: Report, incident: Incident, is_linked: bool = True
) -> None:
    """Say that a report also describes a second incident's problem, or take that back."""
    report, incident = report_for_triage(actor, report), for_triage(actor, incident)
    links = report.second_links.filter(incident__in=incident.family())
    data = {"report": report.pk}
    if not is_linked:
        if links:
            events.record(actor, "report.unlinked", deleted=links, about=[incident], data=data)
            links.delete()
    elif incident.deployment_id != report.deployment_id or incident.pk == report.incident_id:
        raise Refused("Choose another incident of the same deployment.", field="incident")
    elif not links:
        link = SecondLink.objects.create(report=report, incident=incident)
        changed = tally.touch(incident)
        events.record(
            actor, "report.linked", created=[link], changed=changed, about=[incident], data=data
        )
