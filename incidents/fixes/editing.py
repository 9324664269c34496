"""Correcting and withdrawing a fix. The log keeps what was there before."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction

from core import clock
from core.actors import Actor
from core.errors import Conflict
from core.log import events
from core.rights import Right
from core.text import checked
from incidents.fields import MAX_NOTE
from incidents.fixes import services, verdicts
from incidents.fixes.events import (
    EVIDENCE_WEIGHED,
    FIX_CORRECTED,
    FIX_LANDING_CORRECTED,
    FIX_WITHDRAWN,
)
from incidents.models import Evidence, Fix, Incident
from incidents.reports.access import check_assignee
from incidents.reports.former_words import keep_former
from supplychain.locking import lock
from supplychain.models import Release

PLAN = ("kind", "description", "owner", "due_on", "links")


def _fresh_fix(actor: Actor, fix: Fix) -> Fix:
    actor.require(Right.TRIAGE, fix.deployment.deployer_id)
    lock(fix.deployment_id)
    return services.standing_fix(fix)


def _covered(fix: Fix) -> list[Incident]:
    """List the incidents that a fix was meant for.

    Also those that have another fix by now, so that their timelines tell of the correction.
    """
    return list({row.incident.current() for row in fix.coverage.all()})


@transaction.atomic
def correct_fix(*, actor: Actor, fix: Fix, **given: Any) -> Fix:
    """Change any of the plan's fields, or `release` and `landed_at` once it has landed."""
    if unknown := set(given) - {*PLAN, "release", "landed_at"}:
        raise TypeError(f"Not part of a fix: {unknown}")
    fix = _fresh_fix(actor, fix)
    _correct_plan(actor, fix, {name: given[name] for name in PLAN if name in given})
    landing = given.get("release", fix.release), given.get("landed_at") or fix.landed_at
    if landing != (fix.release, fix.landed_at):
        _correct_landing(actor, fix, *landing)
    return fix


def _correct_plan(actor: Actor, fix: Fix, plan: dict[str, Any]) -> None:
    if "description" in plan:
        plan["description"] = checked(plan["description"], "description", MAX_NOTE, required=True)
    if "links" in plan:
        plan["links"] = services.checked_links(plan["links"])
    news = {name: value for name, value in plan.items() if getattr(fix, name) != value}
    if not news:
        return
    check_assignee(fix.deployment, news.get("owner"), "owner")
    data: dict[str, Any] = {"fix": fix.pk, "fields": sorted(news), "was": _facts(fix)}
    if news.keys() & {"description", "links"}:
        text = "\n".join([fix.description, *fix.links])
        data["former"] = keep_former(actor, fix.deployment_id, text)
    for name, value in news.items():
        setattr(fix, name, value)
    events.save(actor, FIX_CORRECTED, fix, "plan", about=_covered(fix), data=data | _facts(fix))


def _facts(fix: Fix) -> dict[str, Any]:
    return {"kind": fix.kind, "due_on": fix.due_on, "owner": fix.owner_id}


def _check_own(fix: Fix) -> None:
    if hasattr(fix, "uptake"):
        raise Conflict("A provider's fix lands and lapses with your releases. Correct those.")


def _correct_landing(
    actor: Actor, fix: Fix, release: Release | None, landed_at: datetime | None
) -> None:
    """Change the release or the date in which a fix landed.

    What told against the fix still does, and a new date is recorded as of today.
    """
    if fix.landed_at is None or landed_at is None:
        raise Conflict(f"Fix {fix.pk} has not landed.", field="landed_at")
    _check_own(fix)
    landed_at = services.checked_landing(fix, release, landed_at)
    services.hold_evidence(actor, fix, lapsing_before=landed_at)
    if landed_at < fix.landed_at:  # "it was before the fix" was judged by the old date
        _unjudge(actor, list(fix.evidence.filter(is_judged=True, recurrence="")))
    was = {"release": fix.release_id, "landed_at": fix.landed_at}
    claimed_at = landed_at if landed_at != fix.landed_at else None
    fix.release, fix.landed_at = release, landed_at
    if claimed_at:
        fix.landing_recorded_at = clock.now()
    data = {"fix": fix.pk, "was": was, "release": fix.release_id, "landed_at": landed_at}
    about = _covered(fix)
    events.save(
        actor,
        FIX_LANDING_CORRECTED,
        fix,
        "landing",
        about=about,
        data=data,
        claimed_at=claimed_at,
    )
    for incident in fix.incidents.filter(merged_into=None):
        verdicts.review(incident, reassess=True)


def _unjudge(actor: Actor, rows: Sequence[Evidence]) -> None:
    for row in rows:
        row.is_judged = False
        row.store("recurrence")
    if rows:
        events.record(actor, EVIDENCE_WEIGHED, changed=[(row, "recurrence") for row in rows])


@transaction.atomic
def withdraw_fix(*, actor: Actor, fix: Fix) -> Fix:
    """Take back a fix that was recorded by mistake. Its incidents return to the one before it."""
    fix = _fresh_fix(actor, fix)
    _check_own(fix)
    if fix.evidence.filter(verdicts.AGAINST).exists():
        raise Conflict(
            f"There is evidence that fix {fix.pk} failed, so it stays on the record. "
            "Record another fix, or ask the operator to overrule the evidence."
        )
    if fix.evidence.filter(recurrence=Evidence.Recurrence.POSSIBLE, is_overruled=False).exists():
        raise Conflict(f"Judge the possible recurrences after fix {fix.pk} first.")
    data = {"fix": fix.pk, "was": {"release": fix.release_id, "landed_at": fix.landed_at}}
    fix.release, fix.landed_at, fix.landing_recorded_at = None, None, None
    fix.withdrawn_at = clock.now()
    events.save(actor, FIX_WITHDRAWN, fix, "landing", "withdrawal", about=_covered(fix), data=data)
    for incident in fix.incidents.filter(merged_into=None):
        verdicts.review(incident)
    return fix
