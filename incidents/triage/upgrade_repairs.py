"""Bringing back, from the log, the decisions that 0.1.0 lost or stretched too far.

Whatever a person has decided since stands. An incident that disagrees with the log is left alone.
"""

from datetime import datetime

from django.db import transaction
from django.db.models import Q

from core.actors import SYSTEM
from core.db.batches import batches
from core.log import events
from core.log.kinds import EventKind
from core.models import Entry, Event
from incidents import states
from incidents.fixes import verdicts
from incidents.fixes.events import FIX_RECORDED, INCIDENT_DISMISSED, INCIDENT_TRIAGED
from incidents.grouping.events import GROUPING_RUNS
from incidents.models import Contest, Correction, Incident, Report
from incidents.models.incidents import ReportReview
from incidents.publishing.events import INCIDENT_PUBLISHED, PUBLICATION_ANSWERED
from incidents.reports import counts
from incidents.reports.blanking import intact
from incidents.states import State
from incidents.triage import contests, inherited_decisions, regrouping_undo
from incidents.triage.events import (
    BY_CORRECTION,
    CORRECTION_MENDED,
    CORRECTION_UNDONE,
    INCIDENT_SEEN,
)
from supplychain.locking import lock

LOOKS = (INCIDENT_TRIAGED, INCIDENT_DISMISSED, INCIDENT_SEEN, FIX_RECORDED)
PLACINGS = Q(
    kind__in=[*GROUPING_RUNS, *BY_CORRECTION.values(), CORRECTION_UNDONE, CORRECTION_MENDED]
)


def mend_all() -> None:
    live = Incident.objects.filter(merged_into=None)
    for pk, deployment_id in list(live.filter(touched=True).values_list("pk", "deployment")):
        with transaction.atomic():
            lock(deployment_id)
            if incident := live.filter(pk=pk).first():
                _mend(incident)
    _mend_looks()
    _mend_contests()


def _is_intact(incident: Incident) -> bool:
    return len(intact(incident)) == len(incident.aspects)


def _mend(incident: Incident) -> None:
    family = Incident.objects.in_bulk(incident.family())
    if not ReportReview.objects.filter(report__incident=incident).exists():
        _review_reports(incident, family)
    counts.recount([incident])
    if not all(map(_is_intact, family.values())):
        return
    before = inherited_decisions.values_of(incident)
    standing = Correction.objects.filter(target__in=family, undone_at=None).exclude(emptied=[])
    for correction in standing.order_by("pk"):
        _carry(incident, correction, [family[pk] for pk in correction.emptied if pk in family])
    if incident.state == State.DISMISSED and (failed := verdicts.against(incident).first()):
        state = states.take_over(incident.state, State.FIX_PLANNED)
        inherited_decisions.assign(incident, {"state": [state, "", failed.fix_id]})
    if _was_published_by_undoing(incident):
        incident.publication = None
    if inherited_decisions.values_of(incident) != before:
        inherited_decisions.log(SYSTEM, incident, before)
        if incident.fix_id:
            verdicts.review(incident, reassess=True)
        counts.recount([incident])


def _last(incident_id: int, *kinds: EventKind, **data: object) -> Event | None:
    return Event.objects.filter(
        entries__model="incidents.incident",
        entries__record_id=incident_id,
        entries__kind__in=kinds,
        **{f"data__{name}": value for name, value in data.items()},
    ).last()


def _there_at(report_ids: list[int], event: Event, until: datetime | None = None) -> list[int]:
    """Those of the reports that were placed before the event, and not again until that time."""
    moved: set[int] = set()
    for batch in batches(report_ids):
        later = Entry.objects.filter(
            PLACINGS, model="incidents.report", record_id__in=batch, event__gt=event.pk
        )
        if until:
            later = later.filter(event__recorded_at__lt=until)
        moved.update(later.values_list("record_id", flat=True))
    return [pk for pk in report_ids if pk not in moved]


def _review_reports(incident: Incident, family: dict[int, Incident]) -> None:
    """Note which reports each look and severity was for, also in incidents since merged into it."""
    own = list(incident.reports.values_list("pk", flat=True))
    groups: list[tuple[Incident, list[int], datetime | None]] = []
    for correction in Correction.objects.filter(target__in=family, undone_at=None).order_by("pk"):
        merged = _last(
            correction.target_id, BY_CORRECTION[correction.kind], correction=correction.pk
        )
        for pk in family.keys() & set(correction.emptied):
            came = {report for report, origin in correction.origins if origin == pk} & set(own)
            groups.append((family[pk], sorted(came), merged.recorded_at if merged else None))
    for home, ids, until in [*groups, (incident, own, None)]:
        if looked := _last(home.pk, *LOOKS):
            for batch in batches(_there_at(ids, looked, until)):
                counts.look_at(Report.objects.filter(pk__in=batch))
        if home.severity and (rated := _last(home.pk, INCIDENT_TRIAGED, has_key="severity")):
            for batch in batches(_there_at(ids, rated, until)):
                counts.rate(Report.objects.filter(pk__in=batch), home.severity)
    if incident.severity:
        incident.gravity_seen = min(incident.gravity_seen, incident.severity)
        incident.save(update_fields=["gravity_seen"])


def _carry(incident: Incident, correction: Correction, merged: list[Incident]) -> None:
    values = inherited_decisions.carried(incident, merged)
    del values["publication"]  # 0.1.0 did carry that
    deciders = Incident.objects.filter(pk__in=incident.family()).exclude(pk__in=correction.emptied)
    lost = {
        part: own
        for part, own in values.items()
        if not any(regrouping_undo.is_redecided(decider, correction, part) for decider in deciders)
    }
    changes = inherited_decisions.assign(incident, lost)
    if changes and correction.target_id == incident.pk and "content" in intact(correction):
        # So that undoing it gives these back too.
        for part, (old, new) in changes.items():
            correction.inherited[part] = [correction.inherited.get(part, [old])[0], new]
        events.save(SYSTEM, CORRECTION_MENDED, correction, "content")


def _was_published_by_undoing(incident: Incident) -> bool:
    """Whether it got its page when a split was undone, and nobody has worked on that since."""
    if incident.publication_id is None:
        return False
    undone = Correction.objects.filter(
        target__merged_into=incident, target__publication=incident.publication_id
    ).exclude(undone_at=None)
    kinds = [INCIDENT_PUBLISHED, PUBLICATION_ANSWERED]
    return any(
        "publication" not in correction.inherited
        and not regrouping_undo.decided_since(
            incident.pk, correction.undone_at or correction.made_at, kinds
        )
        for correction in undone
    )


def _mend_looks() -> None:
    """Mark as seen each report whose reporter has had a reply or a remedy."""
    answered = Q(messages__from_reporter=False) | Q(remedies__isnull=False)
    found = Report.objects.filter(answered, review=None).exclude(deployment=None).distinct()
    for pk, deployment_id in list(found.values_list("pk", "deployment")):
        with transaction.atomic():
            lock(deployment_id)
            counts.look_at(Report.objects.filter(pk=pk))


def _mend_contests() -> None:
    """Where one contest of a dismissal was upheld, the dismissal does not stand for the others."""
    for pk in list(
        Contest.objects.filter(upheld=True, downgrade=None).values_list("pk", flat=True)
    ):
        with transaction.atomic():
            for upheld in Contest.objects.filter(pk=pk):
                assert upheld.dismissal  # since it is of no downgrade
                lock(upheld.dismissal.incident.deployment_id)
                own = Contest.objects.filter(dismissal=upheld.dismissal_id)
                sound = [item.pk for item in own if len(intact(item)) == len(item.aspects)]
                if upheld.pk in sound:
                    contests.settle(SYSTEM, upheld, own.filter(pk__in=sound))
