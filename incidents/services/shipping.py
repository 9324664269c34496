"""Shipping a release with its fixes, and rolling it back."""

from collections.abc import Collection, Sequence
from datetime import date

from django.db import transaction

from core import clock
from core.actors import Actor
from core.errors import Refused
from incidents.services.fixes import land_fix, moment_of, roll_back_fix
from supplychain import services as registry
from supplychain.models import Deployment, Release


@transaction.atomic
def ship_release(
    *,
    actor: Actor,
    deployment: Deployment,
    version: str,
    models: Sequence[str] = (),
    starts_on: date | None = None,
    fix_ids: Collection[int] = (),
) -> Release:
    """Record a release and land its fixes. A build that runs twice changes nothing more."""
    day = starts_on or clock.today()
    release = registry.record_release(
        actor=actor, deployment=deployment, version=version, models=models, starts_on=day
    )
    fixes = list(deployment.fixes.filter(pk__in=fix_ids))
    if missing := set(fix_ids) - {fix.pk for fix in fixes}:
        raise Refused(f"This deployment has no fix {min(missing)}.", field="fixes")
    if release.ends_on and starts_on is None:  # shipped again after a rollback
        registry.correct_release(
            actor=actor, release=release, starts_on=release.starts_on, ends_on=None
        )
    for fix in fixes:
        if not (fix.landed_at and fix.release_id == release.pk):
            land_fix(actor=actor, fix=fix, release=release, landed_at=moment_of(day))
    return release


@transaction.atomic
def roll_back_release(*, actor: Actor, release: Release) -> Release:
    """End the release today, and reopen the fixes that it carried."""
    ends_on = release.ends_on or max(clock.today(), release.starts_on or date.min)
    registry.correct_release(
        actor=actor, release=release, starts_on=release.starts_on, ends_on=ends_on
    )
    for fix in release.fixes.all():
        roll_back_fix(actor=actor, fix=fix)
    return release
