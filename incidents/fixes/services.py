"""Recording fixes, landing them, and rolling them back."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.db.models import Q

from core import clock
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.log.kinds import EventKind
from core.models import User
from core.rights import Right
from core.text import checked
from incidents import states
from incidents.fields import EARLIEST, MAX_NOTE
from incidents.fixes import adoption, verdicts
from incidents.fixes.events import (
    EVIDENCE_WEIGHED,
    FIX_ACCEPTED,
    FIX_LANDED,
    FIX_RECORDED,
    FIX_REDATED,
    FIX_ROLLED_BACK,
)
from incidents.models import Coverage, Evidence, Fix, Incident
from incidents.reports import counts
from incidents.reports.access import check_assignee
from incidents.reports.locking import for_triage
from incidents.states import State
from supplychain import locking
from supplychain.models import Deployment, Release

MAX_LINKS = 10
CLOCK_SKEW = timedelta(minutes=5)


@transaction.atomic
def record_fix(
    *,
    actor: Actor,
    incidents: Sequence[Incident],
    kind: str,
    description: str,
    owner: User | None = None,
    due_on: date | None = None,
    links: Sequence[str] = (),
) -> Fix:
    if len({incident.deployment_id for incident in incidents}) != 1:
        raise Refused("A fix covers incidents of one deployment.", field="incidents")
    covered = list({for_triage(actor, incident) for incident in incidents})
    deployment = covered[0].deployment
    check_assignee(deployment, owner, "owner")
    fix = Fix.objects.create(
        deployment=deployment,
        kind=kind,
        description=checked(description, "description", MAX_NOTE, required=True),
        owner=owner or actor.user,
        due_on=due_on,
        links=checked_links(links),
    )
    changed = []
    for incident in covered:
        incident.state, incident.fix = states.check(incident.state, State.FIX_PLANNED), fix
        incident.store("state")
        changed += [(incident, "state"), *counts.answer(incident)]
    coverage = Coverage.objects.bulk_create(Coverage(fix=fix, incident=item) for item in covered)
    data = {"fix": fix.pk, "kind": kind, "due_on": due_on}
    events.record(actor, FIX_RECORDED, created=[fix, *coverage], changed=changed, data=data)
    for incident in covered:
        verdicts.review(incident)
    return fix


def checked_links(links: Sequence[str]) -> list[str]:
    if len(links) > MAX_LINKS:
        raise Refused(f"A fix can have at most {MAX_LINKS} links.", field="links")
    for link in links:
        try:
            URLValidator(["http", "https"])(link)
        except ValidationError:
            raise Refused(f"“{link[:100]}” is not a web address.", field="links") from None
    return list(links)


def moment_of(day: date | None) -> datetime:
    """When a fix landed, given only the day: its end, so that no earlier harm seems to follow."""
    if day is None or clock.today() <= day <= clock.today() + timedelta(days=1):
        return clock.now()
    return datetime.combine(day, time(23, 59, 59), UTC)


def _for_landing(actor: Actor, deployment: Deployment) -> None:
    if not actor.may(Right.RELEASE, deployment.deployer_id):
        actor.require(Right.TRIAGE, deployment.deployer_id)
    locking.lock(deployment.pk)


def _live(fix: Fix) -> list[Incident]:
    return list(fix.incidents.filter(merged_into=None))


def standing_fix(fix: Fix) -> Fix:
    """The fix as it is now. The caller holds the lock."""
    fix = Fix.objects.get(pk=fix.pk)
    if fix.withdrawn_at:
        raise Conflict(f"Fix {fix.pk} has been withdrawn.")
    return fix


def checked_landing(fix: Fix, release: Release | None, landed_at: datetime) -> datetime:
    if landed_at > clock.now() + CLOCK_SKEW:
        raise Refused("A fix cannot have landed in the future.", field="landed_at")
    if landed_at.date() < EARLIEST:
        raise Refused("This date is before 1990. Check the year.", field="landed_at")
    if release and release.deployment_id != fix.deployment_id:
        raise Refused("That release belongs to another deployment.", field="release")
    return min(landed_at, clock.now())


@transaction.atomic
def land_fix(
    *, actor: Actor, fix: Fix, release: Release | None = None, landed_at: datetime | None = None
) -> Fix:
    _for_landing(actor, fix.deployment)
    fix, now = standing_fix(fix), clock.now()
    if fix.landed_at:
        raise Conflict(f"Fix {fix.pk} has already landed.")
    landed_at = min(checked_landing(fix, release, landed_at or now), now)
    if hasattr(fix, "uptake"):
        release = adoption.carrier(fix, release, landed_at.date())
    fix.release, fix.landed_at, fix.landing_recorded_at = release, landed_at, now
    data = {"fix": fix.pk, "release": fix.release_id}
    _shift(actor, FIX_LANDED, fix, State.FIX_LANDED, data=data, claimed_at=fix.landed_at)
    return fix


def redate_fix(*, actor: Actor, fix: Fix, release: Release, landed_at: datetime) -> None:
    """Follow a correction of the release that landed the fix. The caller holds the lock."""
    fix.release, fix.landed_at, fix.landing_recorded_at = release, landed_at, clock.now()
    incidents, data = _live(fix), {"fix": fix.pk, "release": release.pk}
    events.save(
        actor, FIX_REDATED, fix, "landing", about=incidents, data=data, claimed_at=landed_at
    )
    for incident in incidents:
        verdicts.review(incident, reassess=True)


def _shift(
    actor: Actor,
    kind: EventKind,
    fix: Fix,
    state: State,
    *,
    data: dict[str, int | None],
    claimed_at: datetime | None = None,
) -> None:
    fix.store("landing")
    incidents = _live(fix)
    for incident in incidents:
        incident.state = states.check(incident.state, state)
        incident.store("state")
    changed = [(fix, "landing"), *((incident, "state") for incident in incidents)]
    events.record(actor, kind, changed=changed, data=data, claimed_at=claimed_at)
    for incident in incidents:
        verdicts.review(incident, reassess=True)


@transaction.atomic
def roll_back_fix(*, actor: Actor, fix: Fix) -> Fix:
    """Make a landed fix planned again. Its confirmations lapse; evidence against it stays."""
    _for_landing(actor, fix.deployment)
    fix = Fix.objects.get(pk=fix.pk)
    if fix.landed_at is None:
        raise Conflict(f"Fix {fix.pk} has not landed.")
    hold_evidence(actor, fix)
    data = {"fix": fix.pk, "release": fix.release_id}
    fix.release, fix.landed_at, fix.landing_recorded_at = None, None, None
    _shift(actor, FIX_ROLLED_BACK, fix, State.FIX_PLANNED, data=data)
    return fix


def hold_evidence(actor: Actor, fix: Fix, *, lapsing_before: datetime | None = None) -> None:
    """Before a landing changes: keep its recurrences for good, and let its confirmations lapse."""
    lapsing = Q(worked=True, answered_at__lt=lapsing_before) if lapsing_before else Q(worked=True)
    changed = []
    for row in fix.evidence.filter(lapsing):
        row.worked, row.answered_at = None, None
        row.store("answer")
        changed.append((row, "answer"))
    for row in fix.evidence.filter(recurrence=Evidence.Recurrence.YES, is_judged=False):
        row.is_judged = True
        row.store("recurrence")
        changed.append((row, "recurrence"))
    if changed:
        events.record(actor, EVIDENCE_WEIGHED, changed=changed)


@transaction.atomic
def accept_fix(*, actor: Actor, incident: Incident) -> Incident:
    """Say that a landed fix also covers the open reports that were merged or moved in."""
    incident = for_triage(actor, incident)
    if not (incident.state == State.TRIAGED and incident.fix_id):
        raise Conflict("No landed fix of this incident waits to be accepted.")
    incident.state = states.check(incident.state, State.FIX_LANDED)
    incident.store("state")
    changed = [(incident, "state"), *counts.answer(incident)]
    data = {"state": incident.state, "fix": incident.fix_id}
    events.record(actor, FIX_ACCEPTED, changed=changed, data=data)
    verdicts.review(incident)
    return incident
