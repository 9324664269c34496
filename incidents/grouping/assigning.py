"""Giving reports their incidents: on arrival, and again when the deployment settles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from django.conf import settings
from django.db import transaction

from core.actors import SYSTEM
from core.batches import batches
from incidents.engine import grouping
from incidents.grouping import encoding
from incidents.grouping.voices import Member, Voices, load
from incidents.models import Report
from incidents.selectors.backlog import unembedded
from incidents.services.placement import Moves
from supplychain.services import lock

Status = Report.Status
MOST_ARRIVALS = 300  # at once; settling takes the rest


@dataclass
class Plan:
    """Where reports should go. Labels that are no incident's id stand for new incidents."""

    labels: dict[Member, int] = field(default_factory=dict)
    incident_of: dict[int, int] = field(default_factory=dict)  # by label
    set_aside: list[Member] = field(default_factory=list)


def place_arrivals(deployment_id: int) -> None:
    reports = Report.objects.filter(deployment=deployment_id)
    if not reports.filter(status=Status.WAITING, embedding__isnull=False).exists():
        return
    voices = load(deployment_id)
    known = voices.labels
    waiting = [at for at in range(len(known)) if known[at] < 0]
    rows = [at for at in range(len(known)) if known[at] >= 0] + waiting[-MOST_ARRIVALS:]
    labels = known[rows]
    if waiting:
        labels = grouping.place(voices.corpus.take(rows), labels, encoding.reference())
    plan = Plan(incident_of={int(label): int(label) for label in known if label >= 0})
    for at, label in zip(rows, labels.tolist(), strict=True):
        plan.labels |= {member: label for member in voices.members[at] if not member.incident_id}
    plan.set_aside = [member for member in voices.silent if member.status == Status.WAITING]
    _apply(deployment_id, plan, "reports.grouped")


def settle(deployment_id: int) -> None:
    """Regroup what no person has touched. With no new report, this changes and logs nothing."""
    changing = unembedded().filter(deployment=deployment_id, embedding__isnull=False)
    if changing.exclude(embedding__encoder=settings.ENCODER).exists():
        return  # half way through a change of encoder; its last block settles again
    voices = load(deployment_id)
    plan = Plan(set_aside=[member for member in voices.silent if member.status == Status.WAITING])
    if voices.members:
        labels = grouping.settle(voices.corpus, voices.held, encoding.reference()).tolist()
        for row, label in zip(voices.members, labels, strict=True):
            plan.labels |= {member: label for member in row if not member.is_held}
        plan.incident_of = _heirs(voices, plan.labels)
    _apply(deployment_id, plan, "reports.settled")


def _heirs(voices: Voices, labels: Mapping[Member, int]) -> dict[int, int]:
    """An id goes where most of its reports go. Where two meet, the one that brings more stays."""
    incident_of = {int(pk): int(pk) for pk in voices.held if pk >= 0}
    spread: dict[int, Counter[int]] = defaultdict(Counter)
    for member, label in labels.items():
        if member.incident_id:
            spread[member.incident_id][label] += 1
    claims = [(*counts.most_common(1)[0], pk) for pk, counts in spread.items()]
    for label, _, pk in sorted(claims, key=lambda claim: (-claim[1], claim[2])):
        incident_of.setdefault(label, pk)
    return incident_of


def _apply(deployment_id: int, plan: Plan, kind: str) -> None:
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
    """The plan was made without the lock. Whatever a person has done since then stands."""
    free = set()
    for batch in batches(members):
        living = Report.objects.filter(pk__in=[m.report_id for m in batch], erased_at=None)
        now = set(living.exclude(incident__touched=True).values_list("pk", "incident", "status"))
        free |= {m for m in batch if (m.report_id, m.incident_id, m.status) in now}
    return free
