"""People's merges, splits and moves, and undoing them."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Max

from core import clock
from core.actors import Actor
from core.db.batches import batches
from core.errors import Conflict, Refused
from core.jobs import queue
from core.log import events
from core.rights import Right
from incidents.grouping.placement import Moves
from incidents.models import Correction, Evidence, Incident, PassedOver, Report, SecondLink
from incidents.reports import counts
from incidents.reports.locking import for_triage, report_for_triage
from incidents.triage import inherited_decisions, regrouping_undo
from incidents.triage.events import (
    BY_CORRECTION,
    CORRECTION_UNDONE,
    REPORT_LINKED,
    REPORT_UNLINKED,
    REPORTS_PASSED_OVER,
)
from supplychain.locking import lock
from supplychain.models import Deployment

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
    partly = set(filter(None, moves.origins.values())) - {item.pk for item in moves.emptied}
    before = inherited_decisions.values_of(target)
    values = inherited_decisions.carried(
        target, moves.emptied, [moves.incidents[pk] for pk in sorted(partly)]
    )
    inherited = inherited_decisions.assign(target, values)
    inherited_decisions.log(actor, target, before)
    correction = Correction.objects.create(
        deployment_id=moves.deployment_id,
        kind=kind,
        target=target,
        origins=[list(pair) for pair in moves.origins.items()],
        emptied=[incident.pk for incident in moves.emptied],
        inherited=inherited,
        last_evidence=Evidence.objects.aggregate(pk=Max("pk"))["pk"] or 0,
    )
    moves.created.append(correction)
    moves.commit(actor, BY_CORRECTION[kind], correction=correction.pk)
    return correction


def _touch_all(moves: Moves) -> None:
    """Mark each incident of a correction as worked on by a person.

    Both sides of a correction are a person's decision, which settling must keep.
    """
    ids = {*moves.joined, *filter(None, moves.origins.values())}
    moves.load(ids)
    for pk in ids:
        moves.changed += counts.touch(moves.incidents[pk])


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
    chain = moves.chain(correction.target_id)
    concerned = {pk for origin in set(origins.values()) if origin for pk in moves.chain(origin)}
    before = {
        pk: inherited_decisions.values_of(moves.incidents[pk])
        for pk in sorted({*chain, *concerned})
    }
    for pk in set(correction.emptied) & set(origins.values()):
        if (revived := moves.incidents[pk]).merged_into_id:
            if moves.current(pk).publication_id is None:  # it was taken down while they were one
                revived.publication = None
            moves.redirect(revived, None)
    homes = {pk: moves.current(origin).pk for pk, origin in origins.items() if origin}
    moves.put([pk for pk in origins if pk not in homes], None, Status.SET_ASIDE)
    moves.send({pk: home for pk, home in homes.items() if home != target.pk})
    if not moves.origins:
        raise Conflict("These reports have been moved since. Undo the later change first.")
    _touch_all(moves)
    regrouping_undo.forget_evidence(actor, correction, list(moves.origins))
    regrouping_undo.restore(actor, moves, correction, chain)
    for pk, values in before.items():
        inherited_decisions.log(actor, moves.incidents[pk], values)
    correction.undone_at = clock.now()
    correction.store("undoing")
    moves.changed.append((correction, "undoing"))
    moves.commit(actor, CORRECTION_UNDONE, correction=correction.pk)
    queue.enqueue("settle", target.deployment_id)  # for any that had not been grouped yet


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
        events.record(actor, REPORTS_PASSED_OVER, created=rows, changed=counts.touch(incident))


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
            events.record(actor, REPORT_UNLINKED, deleted=links, about=[incident], data=data)
            links.delete()
    elif incident.deployment_id != report.deployment_id or incident.pk == report.incident_id:
        raise Refused("Choose another incident of the same deployment.", field="incident")
    elif not links:
        link = SecondLink.objects.create(report=report, incident=incident)
        changed = counts.touch(incident)
        events.record(
            actor, REPORT_LINKED, created=[link], changed=changed, about=[incident], data=data
        )
