"""Giving back what a correction carried, and keeping all that people have decided since."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Q, QuerySet

from core.actors import Actor
from core.db.batches import batches
from core.errors import Conflict
from core.log import events
from core.log.kinds import EventKind
from core.models import Entry
from incidents import states
from incidents.fixes import verdicts
from incidents.fixes.events import FIX_ACCEPTED, FIX_RECORDED, INCIDENT_DISMISSED, INCIDENT_TRIAGED
from incidents.grouping.placement import Moves
from incidents.models import Correction, Evidence, Incident
from incidents.publishing.events import INCIDENT_UNPUBLISHED
from incidents.routing.events import EVIDENCE_WITHDRAWN
from incidents.states import State
from incidents.triage import contests, inherited_decisions


def decided_since(
    incident_id: int, moment: datetime, kinds: Collection[EventKind], **data: object
) -> bool:
    entries = Entry.objects.filter(
        model="incidents.incident", record_id=incident_id, kind__in=kinds
    )
    asked = {f"event__data__{name}": value for name, value in data.items()}
    return entries.filter(event__recorded_at__gte=moment, **asked).exists()


def origins_of(correction: Correction) -> set[int]:
    return {origin for _, origin in correction.origins if origin}


def restore(actor: Actor, moves: Moves, correction: Correction, chain: list[int]) -> None:
    """Set the decisions of each incident concerned, now that the reports have gone back.

    `chain` is the correction's target, and the incidents that it has led to since.
    """
    target = moves.incidents[chain[-1]]
    _give_back(actor, moves, correction, chain)
    if not target.reports.exists():
        _dissolve(actor, target, moves.current(target.pk) if target.merged_into_id else None)
    for pk in {target.pk, *moves.joined}:
        if not (incident := moves.incidents[pk]).merged_into_id:
            incident.severity = inherited_decisions.gravest(incident)
            _keep_open(incident)


def _give_back(actor: Actor, moves: Moves, correction: Correction, chain: list[int]) -> None:
    """Leave the chain as if the correction had never been made.

    Later corrections built on what it carried, so they are taken back first and then done again.
    """
    standing = Correction.objects.filter(target__in=chain, undone_at=None)
    later = list(standing.filter(pk__gt=correction.pk).order_by("pk"))
    for item in (*reversed(later), correction):
        _rewind(actor, moves.incidents[item.target_id], item)
    for item in later:
        moves.load(origins_of(item))
        sources = [moves.incidents[pk] for pk in sorted(origins_of(item))]
        whole = [source for source in sources if source.pk in item.emptied]
        partly = [source for source in sources if source.pk not in item.emptied]
        target = moves.incidents[item.target_id]
        values = inherited_decisions.carried(target, whole, partly)
        kept = {part: values[part] for part in values if not is_redecided(target, item, part)}
        if (inherited := inherited_decisions.assign(target, kept)) != item.inherited:
            item.inherited = inherited
            item.store("content")
            moves.changed.append((item, "content"))


def is_redecided(target: Incident, correction: Correction, part: str) -> bool:
    """Whether a person has since decided this part for the target, with the reports in it."""
    since = correction.made_at
    if part == "state":
        return decided_since(target.pk, since, [INCIDENT_DISMISSED, FIX_RECORDED, FIX_ACCEPTED])
    if part == "publication":
        return target.publication_id is None and decided_since(
            target.pk, since, [INCIDENT_UNPUBLISHED]
        )
    return decided_since(target.pk, since, [INCIDENT_TRIAGED], has_key=part)


def _rewind(actor: Actor, target: Incident, correction: Correction) -> None:
    for part, (old, new) in correction.inherited.items():
        if (
            inherited_decisions.values_of(target)[part][-1] != new[-1]
        ):  # another fix, page or value by now
            continue
        if part == "state":
            _rewind_state(actor, target, correction, old, new[-1])
        elif part == "publication" or not is_redecided(target, correction, part):
            inherited_decisions.assign(target, {part: old})


def _rewind_state(
    actor: Actor, target: Incident, correction: Correction, old: list[object], fix_id: int | None
) -> None:
    if target.state == State.DISMISSED or (old[-1] == fix_id and target.state != State.TRIAGED):
        return  # it has moved on
    if fix_id and fix_id != old[-1]:
        enrolled = Evidence.objects.filter(
            pk__gt=correction.last_evidence, fix=fix_id, incident=target
        )
        brought = _unanswered(enrolled).filter(report__received_at__lt=correction.made_at)
        if enrolled.filter(verdicts.AGAINST).exclude(pk__in=brought).exists():
            return  # the fix has failed here since
        _forget(actor, brought)
    reopening = [INCIDENT_TRIAGED, INCIDENT_DISMISSED, FIX_RECORDED]
    if old[0] == State.DISMISSED and decided_since(target.pk, correction.made_at, reopening):
        old = [State.TRIAGED, "", None]
    inherited_decisions.assign(target, {"state": old})


def _keep_open(incident: Incident) -> None:
    """Keep an incident open where the undoing would dismiss it wrongly.

    A dismissal does not come back over a failed fix, or over the operator's ruling.
    """
    if incident.state == State.DISMISSED and (
        verdicts.against(incident).exists() or contests.is_overturned(incident)
    ):
        incident.state, incident.dismissal = states.check(incident.state, State.TRIAGED), ""


def _dissolve(actor: Actor, target: Incident, heir: Incident | None) -> None:
    """Hand on what was decided of an incident that the undoing has emptied, but for its page.

    That page was written of its reports alone, so it comes down.
    """
    page = target.publication
    if page and page.by_operator and not actor.is_operator:
        raise Conflict("The operator has published this incident since. Ask them to undo this.")
    if heir is None and (target.severity or target.fix_id or verdicts.against(target).exists()):
        raise Conflict(
            "Its severity or fix would be lost, since these reports were in no incident. "
            "Merge it into another instead."
        )
    target.publication = None
    if heir and target.answered_at:
        severity = inherited_decisions.gravest(heir, [target.severity])
        inherited_decisions.assign(
            heir, inherited_decisions.carried(heir, [target]) | {"severity": [severity]}
        )


def forget_evidence(actor: Actor, correction: Correction, report_ids: list[int]) -> None:
    """Reports that only this correction brought to a fix say nothing about that fix."""
    for batch in batches(report_ids):
        rows = Evidence.objects.filter(
            pk__gt=correction.last_evidence,
            fix__recorded_at__lt=correction.made_at,
            incident=correction.target,
            report__in=batch,
        )
        _forget(actor, _unanswered(rows))


def _unanswered(rows: QuerySet[Evidence]) -> QuerySet[Evidence]:
    """Those of which neither the reporter nor a person has said anything against the fix."""
    return rows.filter(worked=None).exclude(Q(is_judged=True, recurrence=Evidence.Recurrence.YES))


def _forget(actor: Actor, rows: QuerySet[Evidence]) -> None:
    if stale := list(rows):
        events.record(actor, EVIDENCE_WITHDRAWN, deleted=stale)
        rows.delete()
