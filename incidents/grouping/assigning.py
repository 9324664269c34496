"""Giving reports their incidents: on arrival, and again when the deployment settles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from core.actors import SYSTEM
from core.db.batches import batches
from core.log.kinds import EventKind
from incidents.engine.clustering import grouping
from incidents.grouping import encoding, index, voices
from incidents.grouping.events import REPORTS_GROUPED, REPORTS_SETTLED
from incidents.grouping.placement import Moves
from incidents.grouping.voices import Member, Voices
from incidents.models import Embedding, Report, Settled
from incidents.reports.backlog import SETTLED_WHOLE
from supplychain.locking import lock

Status = Report.Status
MAX_ARRIVALS = 300  # at once; settling takes the rest
STRETCH = 10_000
NEIGHBOURS = 4  # for each report of a stretch, so that it stays within `SETTLED_WHOLE`


@dataclass
class Plan:
    """Where reports should go. Labels that are no incident's id stand for new incidents."""

    labels: dict[Member, int] = field(default_factory=dict)
    incident_of: dict[int, int] = field(default_factory=dict)  # by label
    set_aside: list[Member] = field(default_factory=list)


def place_arrivals(deployment_id: int) -> None:
    arrivals = list(_waiting(deployment_id).order_by("-pk")[:MAX_ARRIVALS])
    if not arrivals:
        return
    found = voices.around(deployment_id, arrivals)
    known = found.labels
    waiting = [at for at in found.rows_of(arrivals) if known[at] < 0]
    rows = [at for at in range(len(known)) if known[at] >= 0] + waiting
    labels = known[rows]
    if waiting:
        labels = grouping.place(found.corpus.take(rows), labels, found.space)
    plan = Plan(incident_of={int(label): int(label) for label in known if label >= 0})
    for at, label in zip(rows, labels.tolist(), strict=True):
        plan.labels |= {member: label for member in found.members[at] if not member.incident_id}
    plan.set_aside = [member for member in found.silent if member.status == Status.WAITING]
    _apply(deployment_id, plan, REPORTS_GROUPED)


def _waiting(deployment_id: int) -> QuerySet[Report, int]:
    waiting = Report.objects.filter(deployment=deployment_id, status=Status.WAITING)
    return waiting.filter(embedding__encoder=settings.ENCODER).values_list("pk", flat=True)


def settle(deployment_id: int) -> None:
    """Regroup what is not held. With no new report, this changes and logs nothing.

    A deployment too large for memory is settled a stretch at a time, each stretch once.
    """
    embeddings = Embedding.objects.filter(deployment=deployment_id).order_by("pk")
    old = embeddings.exclude(encoder=settings.ENCODER)
    if old.exclude(report__status=Status.QUARANTINED).exists():
        return  # half way through a change of encoder; its last block settles again
    newest = embeddings.values_list("pk", flat=True).last() or 0
    mark, _ = Settled.objects.get_or_create(deployment_id=deployment_id)
    if not voices.is_large(deployment_id, SETTLED_WHOLE):
        _regroup(deployment_id, voices.load(deployment_id), encoding.reference())
        Settled.objects.filter(pk=mark.pk).update(through=newest)
        return
    late = list(_waiting(deployment_id).filter(embedding__pk__lte=mark.through)[:STRETCH])
    if late:  # such as those that were let out of quarantine
        _settle_stretch(deployment_id, set(late), mark.through)
    while mark.through < newest:
        after = embeddings.filter(pk__gt=mark.through).values_list("pk", "report")
        stretch = dict(after[:STRETCH])
        _settle_stretch(deployment_id, set(stretch.values()), mark.through)
        mark.through = max(stretch, default=newest)
        mark.save()


def _settle_stretch(deployment_id: int, report_ids: set[int], settled: int) -> None:
    """Cluster these with their nearest settled reports, which stay where they are."""
    known = index.of(deployment_id)
    each = max(voices.NEAREST // max(len(report_ids), 1), NEIGHBOURS)
    near = known.until(settled).nearest(known.sketches_of(report_ids), each)
    found = voices.load_part(deployment_id, {*report_ids, *near, *voices.placed_copies(report_ids)})
    rows = [
        [
            member._replace(is_held=True)
            if member.incident_id and member.report_id not in report_ids
            else member
            for member in row
        ]
        for row in found.members
    ]
    found = replace(found, members=[sorted(row, key=lambda m: not m.is_held) for row in rows])
    _regroup(deployment_id, found, found.fitted or encoding.reference())


def _regroup(deployment_id: int, found: Voices, basis: grouping.Basis) -> None:
    plan = Plan(set_aside=[member for member in found.silent if member.status == Status.WAITING])
    if found.members:
        labels = grouping.settle(found.corpus, found.held, basis).tolist()
        for row, label in zip(found.members, labels, strict=True):
            plan.labels |= {member: label for member in row if not member.is_held}
        plan.incident_of = _heirs(found, plan.labels)
    _apply(deployment_id, plan, REPORTS_SETTLED)


def _heirs(found: Voices, labels: Mapping[Member, int]) -> dict[int, int]:
    """Choose which cluster keeps each incident's id.

    An id goes where most of its reports go. Where two meet, the one that brings more stays.
    """
    incident_of = {int(pk): int(pk) for pk in found.held if pk >= 0}
    spread: dict[int, Counter[int]] = defaultdict(Counter)
    for member, label in labels.items():
        if member.incident_id:
            spread[member.incident_id][label] += 1
    claims = [(*counts.most_common(1)[0], pk) for pk, counts in spread.items()]
    for label, _, pk in sorted(claims, key=lambda claim: (-claim[1], claim[2])):
        incident_of.setdefault(label, pk)
    return incident_of


def _apply(deployment_id: int, plan: Plan, kind: EventKind) -> None:
    moving = {
        member: label
        for member, label in plan.labels.items()
        if member.incident_id is None or member.incident_id != plan.incident_of.get(label)
    }
    if not (moving or plan.set_aside):
        return
    with transaction.atomic():
        lock(deployment_id)
        moves = Moves(deployment_id)
        free = _still_free([*moving, *plan.set_aside])
        moves.put([m.report_id for m in plan.set_aside if m in free], None, Status.SET_ASIDE)
        chosen = {m: m.me_too_id for m in free if m.me_too_id and m in moving and not m.incident_id}
        moving = {m: label for m, label in moving.items() if m in free and m not in chosen}
        unnamed = sorted(set(moving.values()) - set(plan.incident_of))
        opened = [incident.pk for incident in moves.open(len(unnamed))]
        incident_of = plan.incident_of | dict(zip(unnamed, opened, strict=True))
        targets = {member: incident_of[label] for member, label in moving.items()} | chosen
        moves.load(targets.values())
        moves.send({member.report_id: moves.current(pk).pk for member, pk in targets.items()})
        moves.commit(SYSTEM, kind, deployment=deployment_id)


def _still_free(members: Iterable[Member]) -> set[Member]:
    """Find which of these reports may still be moved.

    The plan was made without the lock. What a person or a language model has done since stands.
    """
    free = set()
    for batch in batches(members):
        living = Report.objects.filter(pk__in=[m.report_id for m in batch], erased_at=None)
        now = set(living.exclude(voices.IS_HELD).values_list("pk", "incident", "status"))
        free |= {m for m in batch if (m.report_id, m.incident_id, m.status) in now}
    return free
