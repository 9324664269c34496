"""The merges that a language model proposes, and people's answers to them."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q

from core import clock
from core.actors import SYSTEM, Actor
from core.errors import Conflict
from core.log import events
from incidents.grouping.placement import Moves
from incidents.language_model.events import MERGE_DECLINED, MERGE_PROPOSED
from incidents.models import Incident, MergeProposal, Report
from incidents.reports import counts, owing
from incidents.reports.locking import for_triage
from incidents.triage import regrouping


def carry_out(moves: Moves, pairs: Iterable[tuple[int, int]], *, only_propose: bool) -> None:
    """Merge incidents that only the machine has touched, and leave the others for a person."""
    for one, into in pairs:
        source, target = moves.current(one), moves.current(into)
        if source.pk == target.pk:
            continue
        if only_propose or source.touched or target.touched:
            _propose(*sorted((source, target), key=lambda incident: incident.touched))
            continue
        ids = list(Report.objects.filter(incident=source).values_list("pk", flat=True))
        moves.put(ids, target.pk, Report.Status.GROUPED)
        moves.redirect(source, target.pk)
        owing.carry(source, target)
        moves.emptied.append(source)


def _propose(source: Incident, target: Incident) -> None:
    one, other = source.family(), target.family()
    earlier = Q(source__in=one, target__in=other) | Q(source__in=other, target__in=one)
    if not MergeProposal.objects.filter(earlier).exists():
        MergeProposal.objects.create(
            deployment_id=source.deployment_id, source=source, target=target
        )
        events.record(SYSTEM, MERGE_PROPOSED, data={"source": source.pk, "target": target.pk})


@transaction.atomic
def answer_proposal(*, actor: Actor, proposal: MergeProposal, is_accepted: bool) -> Incident:
    """Merge the two incidents, as a person's own merge that can be undone, or keep them apart."""
    source, target = for_triage(actor, proposal.source), for_triage(actor, proposal.target)
    if (source.pk, target.pk) != (proposal.source_id, proposal.target_id):
        raise Conflict("One of these incidents has been merged since this was proposed.")
    unanswered = MergeProposal.objects.filter(pk=proposal.pk, answered_at=None)
    if not unanswered.update(answered_at=clock.now()):
        raise Conflict("This proposal has already been answered.")
    if is_accepted:
        regrouping.merge(actor=actor, target=target, incident_ids=[source.pk])
    else:
        events.record(
            actor,
            MERGE_DECLINED,
            changed=[*counts.touch(source), *counts.touch(target)],
            about=[source, target],
            data={"source": source.pk, "target": target.pk},
        )
    return target
