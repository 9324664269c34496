"""Shipping a release with its fixes, and rolling it back."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from django.db import transaction
from django.db.models import TextChoices

from core import clock
from core.actors import Actor
from core.errors import Refused
from core.log import events
from incidents.fixes.events import FIX_BACKPORTED
from incidents.fixes.recurrence import Carriers
from incidents.fixes.services import land_fix, moment_of, roll_back_fix
from incidents.models import Fix
from supplychain import locking
from supplychain.models import Deployment, Release
from supplychain.registry import model_changes, releases
from supplychain.versions import release_named


class Outcome(TextChoices):
    LANDED = "landed", "It landed with this release"
    ALREADY_LANDED = "already_landed", "It had landed before"
    BACKPORTED = "backported", "It had landed in a higher version, and this one has it too"
    REFUSED = "refused", "It could not land"


class Landing(NamedTuple):
    fix_id: int
    outcome: Outcome
    detail: str


@transaction.atomic
def ship_release(
    *,
    actor: Actor,
    deployment: Deployment,
    version: str,
    models: Sequence[str] = (),
    starts_on: date | None = None,
    fix_ids: Collection[int] = (),
) -> tuple[Release, list[Landing]]:
    """Record a release and land each fix that can. A build that runs twice changes nothing more.

    Shipping a release again with other models is a change of model.
    """
    day = starts_on or clock.today()
    locking.lock(deployment.pk)
    known = release_named(deployment.releases.all(), version)
    if known and models:
        release = model_changes.change_models(actor=actor, release=known, models=models, since=day)
    else:
        release = releases.record_release(
            actor=actor, deployment=deployment, version=version, models=models, starts_on=day
        )
    fixes = list(deployment.fixes.filter(pk__in=fix_ids).order_by("pk"))
    if missing := set(fix_ids) - {fix.pk for fix in fixes}:
        raise Refused(f"This deployment has no fix {min(missing)}.", field="fixes")
    if release.ends_on and starts_on is None:  # shipped again after a rollback
        releases.correct_release(
            actor=actor, release=release, starts_on=release.starts_on, ends_on=None
        )
    return release, [_land(actor, fix, release, day) for fix in fixes]


def _land(actor: Actor, fix: Fix, release: Release, day: date) -> Landing:
    if fix.landed_at is None:
        try:  # in a savepoint of its own
            fix = land_fix(actor=actor, fix=fix, release=release, landed_at=moment_of(day))
        except Refused as error:
            return Landing(fix.pk, Outcome.REFUSED, str(error))
    if fix.release == release:
        return Landing(fix.pk, Outcome.LANDED, f"Fix {fix.pk} landed with this release.")
    where = f" in release {fix.release}" if fix.release else ""
    detail, carriers = f"Fix {fix.pk} had already landed{where}.", Carriers(fix)
    if release.pk not in carriers.backports:
        if carriers.include(release):
            return Landing(fix.pk, Outcome.ALREADY_LANDED, detail)
        about = [fix, *fix.incidents.filter(merged_into=None)]
        data = {"deployment": release.deployment_id, "fix": fix.pk, "release": release.pk}
        events.record(actor, FIX_BACKPORTED, about=about, data=data)
    return Landing(fix.pk, Outcome.BACKPORTED, f"{detail} This release now counts as having it.")


@transaction.atomic
def roll_back_release(*, actor: Actor, release: Release) -> Release:
    """End the release today, and reopen the fixes that it carried."""
    ends_on = release.ends_on or max(clock.today(), release.starts_on or date.min)
    releases.correct_release(
        actor=actor, release=release, starts_on=release.starts_on, ends_on=ends_on
    )
    for fix in release.fixes.all():
        roll_back_fix(actor=actor, fix=fix)
    return release
