"""Weighing the evidence on a fix, and setting the incident's state by it."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils.translation import gettext as _

from core import clock
from core.actors import SYSTEM, Actor
from core.errors import Conflict, Forbidden
from core.log import events
from core.log.kinds import EventKind
from core.models import Entry
from incidents import states
from incidents.fixes.events import (
    BY_STATE,
    CORROBORATION_WITHDRAWN,
    EVIDENCE_OVERRULED,
    EVIDENCE_WEIGHED,
    FIX_ANSWERED,
    FIX_CORROBORATED,
    INCIDENT_REOPENED,
    INCIDENT_STATE_CARRIED,
    RECURRENCE_JUDGED,
)
from incidents.fixes.recurrence import Carriers, recurrence
from incidents.models import Correction, Corroboration, Evidence, Fix, Incident, Report
from incidents.reports import counts as reports_counts
from incidents.reports.blanking import intact
from incidents.reports.locking import for_triage, own_report
from incidents.states import State
from supplychain.locking import lock

PATIENCE = timedelta(weeks=8)
Recurrence = Evidence.Recurrence
AGAINST = (Q(worked=False) | Q(recurrence=Recurrence.YES)) & Q(is_overruled=False)
_WEIGHED = (
    "channel",
    "received_at",
    "occurred_on",
    "erased_at",
    "incident",
    "release",
    "attribution",
    "version",
)


@dataclass(frozen=True)
class Verdict:
    asked: int  # reporters whose confirmation would count
    confirmed: int
    dissented: int
    recurred: int
    possible: int
    reports_fell: bool = False  # by first-hand reports alone
    retest_passed: bool = False

    @property
    def supports_fix(self) -> bool:
        return bool(self.confirmed) or self.reports_fell or self.retest_passed


def evidence_on(incident: Incident) -> QuerySet[Evidence]:
    """All that bears on the incident's present fix, also from reports that have left it."""
    ours = Q(incident__in=incident.family()) | Q(report__incident=incident)
    return Evidence.objects.filter(ours, fix=incident.fix_id)


def against(incident: Incident) -> QuerySet[Evidence]:
    """What shows that a fix for it failed, also one that was rolled back or replaced."""
    ours = Q(incident__in=incident.family())
    if incident.fix_id:
        ours |= Q(report__incident=incident, fix=incident.fix_id)
    return Evidence.objects.filter(ours, AGAINST).order_by("-fix_id")


def _corroborations(incident: Incident) -> QuerySet[Corroboration]:
    """The outside evidence for the fix as it last landed. A rollback lets the earlier lapse."""
    return Corroboration.objects.filter(
        incident__in=incident.family(),
        fix=incident.fix_id,
        landing_recorded_at=F("fix__landing_recorded_at"),
    )


def verdict(incident: Incident) -> Verdict:
    def voices(**which: object) -> Count:
        return Count("report__voice", distinct=True, filter=Q(**which))

    counts = (
        evidence_on(incident)
        .filter(is_overruled=False)
        .aggregate(
            asked=voices(can_confirm=True),
            confirmed=voices(can_confirm=True, worked=True),
            dissented=voices(worked=False),
            recurred=voices(recurrence=Recurrence.YES),
            possible=voices(recurrence=Recurrence.POSSIBLE),
        )
    )
    kinds = set(_corroborations(incident).values_list("kind", flat=True))
    return Verdict(
        **counts,
        reports_fell=Corroboration.Kind.REPORTS_FELL in kinds,
        retest_passed=Corroboration.Kind.RETEST in kinds,
    )


def review(incident: Incident, *, reassess: bool = False) -> None:
    """Enrol new reports in the fix's verdict, and follow it. The caller holds the lock."""
    fix = Fix.objects.select_related("release").get(pk=incident.fix_id or 0)
    if fix.withdrawn_at:
        _fall_back(incident)
        return
    unenrolled, carriers = incident.reports.exclude(evidence__fix=fix), Carriers(fix)
    new = [
        Evidence(
            fix=fix,
            report=report,
            incident=incident,
            can_confirm=report.channel == Report.Channel.FIRST_HAND
            and report.received_at < fix.recorded_at
            and not report.erased_at,
            recurrence=recurrence(report, fix, carriers),
        )
        for report in unenrolled.select_related("release").only(*_WEIGHED)
    ]
    changed = []
    if reassess:
        # An erased report has lost the date and the version that it was weighed by.
        rows = evidence_on(incident).filter(is_judged=False, report__erased_at=None)
        for row in rows.select_related("report__release"):
            # The deployer can correct a release's dates, so that alone never clears a recurrence.
            found = recurrence(row.report, fix, carriers) or (
                row.recurrence and Recurrence.POSSIBLE
            )
            if row.recurrence != found and "recurrence" in intact(row):
                row.recurrence = found
                row.store("recurrence")
                changed.append((row, "recurrence"))
    if new or changed:
        Evidence.objects.bulk_create(new)
        about = [incident] if changed else []
        events.record(SYSTEM, EVIDENCE_WEIGHED, created=new, changed=changed, about=about)
    _follow(incident, fix)
    reports_counts.recount([incident])


def _fall_back(incident: Incident) -> None:
    """Return from a withdrawn fix to the one before it, or to none."""
    family = incident.family()
    earlier = Fix.objects.filter(coverage__incident__in=family, withdrawn_at=None).order_by("pk")
    fix = earlier.last()
    merged = Correction.objects.filter(target__in=family, undone_at=None)
    # What was merged in since that fix was recorded may be more than it covers.
    is_covered = fix and not merged.filter(made_at__gte=fix.recorded_at).exists()
    wanted = State.FIX_PLANNED if is_covered else State.TRIAGED
    incident.state, incident.fix = states.take_over(incident.state, wanted), fix
    data = {"state": incident.state, "fix": incident.fix_id}
    events.save(SYSTEM, INCIDENT_STATE_CARRIED, incident, "state", data=data)
    if fix:
        review(incident, reassess=True)
    else:
        reports_counts.recount([incident])


def _follow(incident: Incident, fix: Fix) -> None:
    found = verdict(incident)
    if fix.landing_recorded_at is None:
        state = State.FIX_PLANNED
    elif found.recurred:
        state = State.REGRESSED
    elif found.dissented:
        state = State.DISPUTED
    elif incident.state == State.TRIAGED:
        state = State.TRIAGED  # open reports have joined, and a person must accept the fix for them
    elif found.supports_fix:
        state = State.VERIFIED
    elif clock.now() - fix.landing_recorded_at >= PATIENCE:
        state = State.UNVERIFIED
    else:
        state = State.FIX_LANDED
    if state != incident.state:
        if incident.state == State.FIX_PLANNED:  # its fix landed while it was merged away
            incident.state = State.FIX_LANDED
        incident.state = states.check(incident.state, state)
        data = {"incident": incident.pk, "fix": fix.pk, **vars(found)}
        events.save(SYSTEM, BY_STATE[state], incident, "state", data=data)


def judged_by(row: Evidence) -> list[Incident]:
    """The incidents whose verdict this evidence is part of."""
    ids = {row.incident.current().pk, row.report.incident_id}
    return list(Incident.objects.filter(pk__in=ids, fix=row.fix_id))


def questions(report: Report) -> list[Evidence]:
    """The landed fixes that this report's reporter is, or was, asked about."""
    rows = report.evidence.filter(fix__landed_at__isnull=False).order_by("fix_id")
    return [row for row in rows.select_related("fix") if judged_by(row)]


def _change(actor: Actor, kind: EventKind, row: Evidence, aspect: str, **data: object) -> None:
    incidents = judged_by(row)
    data |= {"fix": row.fix_id, "report": row.report_id}
    home = row.incident.current()
    events.save(actor, kind, row, aspect, about=incidents or [home], data=data)
    for incident in incidents:
        review(incident)
    if home.state == State.DISMISSED and against(home).exists():
        home.state, home.dismissal = states.check(home.state, State.TRIAGED), ""
        events.save(actor, INCIDENT_REOPENED, home, "state")
        reports_counts.recount([home])


@transaction.atomic
def answer_fix(*, actor: Actor, worked: bool, fix_id: int | None = None) -> None:
    """The reporter says whether a fix worked: the newest that is open, unless one is named."""
    asked = [row for row in questions(own_report(actor)) if fix_id in (None, row.fix_id)]
    if not asked:
        raise Conflict(_("There is no fix to answer about yet."))
    row = next((row for row in reversed(asked) if row.worked is None), None)
    if row is None:
        raise Conflict(_("You have already answered about this fix."))
    row.worked, row.answered_at = worked, clock.now()
    _change(actor, FIX_ANSWERED, row, "answer", worked=worked, counts=row.can_confirm)


def _evidence(actor: Actor, incident: Incident, report_id: int) -> Evidence:
    """Find a report's evidence on its present fix, or on an earlier one if only that says any."""
    incident = for_triage(actor, incident)
    own = Evidence.objects.filter(incident__in=incident.family()) | evidence_on(incident)
    rows = list(own.filter(report=report_id).order_by("-fix_id"))
    if not rows:
        raise Conflict("That report is no evidence on this incident's fix.", field="report")

    def weight(row: Evidence) -> tuple[bool, bool]:
        says = bool(row.recurrence) or row.is_judged or row.worked is not None
        return says, row.fix_id == incident.fix_id

    return max(rows, key=weight)


def was_judged(row: Evidence) -> bool:
    """Whether a person judged it. `is_judged` is also set when a landing changes."""
    entries = Entry.objects.filter(model="incidents.evidence", record_id=row.pk)
    return row.is_judged and entries.filter(kind=RECURRENCE_JUDGED).exists()


@transaction.atomic
def judge_recurrence(*, actor: Actor, incident: Incident, report_id: int, recurred: bool) -> None:
    """Settle a possible recurrence, or correct such a judgement."""
    row = _evidence(actor, incident, report_id)
    if row.recurrence != Recurrence.POSSIBLE and not was_judged(row):
        raise Conflict("Only a possible recurrence can be judged.", field="report")
    if row.recurrence == (judged := Recurrence.YES if recurred else ""):
        raise Conflict("It has already been judged so.", field="report")
    row.recurrence, row.is_judged = judged, True
    _change(actor, RECURRENCE_JUDGED, row, "recurrence", recurred=recurred)


@transaction.atomic
def overrule(*, actor: Actor, incident: Incident, report_id: int, is_overruled: bool) -> None:
    """Leave an abusive answer or recurrence out of the verdict, or count it again."""
    actor.require_operator()
    row = _evidence(actor, incident, report_id)
    own = Evidence.objects.filter(report=report_id, incident__in=row.incident.current().family())
    telling = own.filter(Q(worked=False) | Q(recurrence=Recurrence.YES)).exclude(pk=row.pk)
    for item in (row, *telling):
        if item.is_overruled != is_overruled:
            item.is_overruled = is_overruled
            _change(actor, EVIDENCE_OVERRULED, item, "ruling", overruled=is_overruled)


@transaction.atomic
def corroborate(
    *, actor: Actor, incident: Incident, fix: Fix, kind: str, holds: bool = True
) -> None:
    """Record outside evidence for a landed fix, or with `holds` false, take it back.

    It verifies the incident unless a reporter dissents or the harm recurs. Twice is as once.
    """
    deployment = incident.deployment
    is_auditor = deployment.pk in actor.granted and deployment.deployer_id not in actor.rights
    if not (actor.is_operator or (is_auditor and kind == Corroboration.Kind.RETEST)):
        raise Forbidden("Only evidence from outside the deployer can verify a fix.")
    lock(deployment.pk)
    incident, fix = Incident.objects.get(pk=incident.pk).current(), Fix.objects.get(pk=fix.pk)
    if incident.fix_id != fix.pk or fix.landing_recorded_at is None:
        raise Conflict(f"Fix {fix.pk} is not the landed fix of incident {incident.pk}.")
    rows = _corroborations(incident).filter(kind=kind)
    data = {"fix": fix.pk, "kind": Corroboration.Kind(kind)}
    if holds and not rows:
        row = Corroboration(
            fix=fix, incident=incident, kind=kind, landing_recorded_at=fix.landing_recorded_at
        )
        events.save(actor, FIX_CORROBORATED, row, about=[incident], data=data)
    elif rows and not holds:
        events.record(actor, CORROBORATION_WITHDRAWN, deleted=rows, about=[incident], data=data)
        rows.delete()
    review(incident)


def lapse_unverified() -> None:
    """Stop waiting for evidence on fixes that landed eight weeks ago."""
    waiting = Incident.objects.filter(state=State.FIX_LANDED, merged_into=None)
    for incident in waiting.filter(fix__landing_recorded_at__lte=clock.now() - PATIENCE):
        with transaction.atomic():
            incident = for_triage(SYSTEM, incident)
            if incident.fix_id:
                review(incident)
