"""Recording releases, their dates, and how they run each model."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from django.db import transaction

from core import clock
from core.accounts.services import ensure_organisation
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.rights import Right
from core.text import column_limit
from supplychain.lineage import services as lineage
from supplychain.lineage.ai_models import ensure_model
from supplychain.lineage.events import RELEASE_CORRECTED, RELEASE_RECORDED
from supplychain.locking import lock
from supplychain.models import AIModel, Deployment, LinkNote, ModelUse, Modification, Party, Release
from supplychain.registry.events import USE_DESCRIBED
from supplychain.versions import highest, is_older, release_named

MAX_MODELS = 20
MAX_DESCRIPTION = 500  # characters, of one modification
WITHDRAWN = "This release has been withdrawn. Record it again if it is real."
SETUP = ModelUse.aspects["setup"]


def check_dates(**days: date | None) -> None:
    last = clock.today().year + 10
    for field, day in days.items():
        if day and not 1950 <= day.year <= last:
            raise Refused(f"Check the year. It must be from 1950 to {last}.", field=field)


def checked_version(version: str) -> str:
    if len(version) > (limit := column_limit(Release, "version")):
        raise Refused(f"A version may be at most {limit} characters.", field="version")
    return version.strip()


def for_change(actor: Actor, release: Release) -> Release:
    """The release as it is now, under its deployment's lock, if the actor may change it."""
    actor.require(Right.RELEASE, release.deployment.deployer_id)
    lock(release.deployment_id)
    release.refresh_from_db()
    if release.withdrawn_at:
        raise Conflict(WITHDRAWN)
    return release


def _check_count(count: int) -> None:
    if count > MAX_MODELS:
        raise Refused(f"A release can run at most {MAX_MODELS} models.", field="models")


def ensure_models(actor: Actor, names: Sequence[str]) -> list[AIModel]:
    found = dict.fromkeys(ensure_model(actor=actor, name=name) for name in names[: MAX_MODELS + 1])
    _check_count(len(found))
    return list(found)


def add_uses(
    actor: Actor, release: Release, models: Sequence[AIModel], like: Release | None = None
) -> list[ModelUse]:
    """Link the models that it lacks, each hosted and modified as in the release `like`."""
    present = set(release.ai_models.all())
    known = {use.ai_model_id: use for use in like.uses.all()} if like else {}
    uses = [ModelUse(release=release, ai_model=model) for model in models if model not in present]
    for use in uses:
        for field in SETUP if use.ai_model_id in known else ():
            setattr(use, field, getattr(known[use.ai_model_id], field))
        lineage.sign(actor, use, Party.DEPLOYER)
        use.save()
    return uses


def _predecessor(known: list[Release], version: str, starts_on: date | None) -> Release | None:
    """The one before it. For a backport, that is the version that it follows."""
    earlier = [r for r in known if (r.starts_on or date.min) <= (starts_on or date.max)] or known
    return highest([r for r in earlier if not is_older(version, r.version)] or earlier[-1:])


@transaction.atomic
def record_release(
    *,
    actor: Actor,
    deployment: Deployment,
    version: str = "",
    models: Sequence[str] = (),
    starts_on: date | None = None,
) -> Release:
    """Make the release if it is missing, and add the models that it lacks, for all its life.

    A new release that names no model runs those of the one before it. A model that it keeps is
    taken to be hosted and modified as it was.
    """
    actor.require(Right.RELEASE, deployment.deployer_id)
    version = checked_version(version)
    check_dates(starts_on=starts_on)
    lock(deployment.pk)
    known = list(deployment.releases.all())
    release, wanted = release_named(known, version), ensure_models(actor, models)
    new: list[Release | ModelUse]
    changed = []
    if release is None:
        release = deployment.releases.create(version=version, starts_on=starts_on)
        before = _predecessor(known, version, starts_on)
        if before and not wanted:
            wanted = before.models_in(before.period_on(starts_on or clock.today()))
        new = [release, *add_uses(actor, release, wanted, like=before)]
    else:
        uses = add_uses(actor, release, wanted)
        new = [*uses]
        if uses and release.model_changes:
            for change in release.model_changes:
                change["models"] = sorted([*change["models"], *(use.ai_model_id for use in uses)])
            release.store("models")
            changed = [(release, "models")]
        _check_count(max(len(period.model_ids) for period in release.periods))
    if new:
        data = {"deployment": deployment.pk, "release": release.pk, "starts_on": release.starts_on}
        events.record(actor, RELEASE_RECORDED, created=new, changed=changed, data=data)
    return release


@transaction.atomic
def correct_release(
    *, actor: Actor, release: Release, starts_on: date | None, ends_on: date | None
) -> Release:
    release = for_change(actor, release)
    check_dates(starts_on=starts_on, ends_on=ends_on)
    if starts_on and ends_on and ends_on < starts_on:
        raise Refused("A release cannot end before it starts.", field="ends_on")
    if (starts_on, ends_on) == (release.starts_on, release.ends_on):
        return release
    release.starts_on, release.ends_on = starts_on, ends_on
    data = {"deployment": release.deployment_id, "starts_on": starts_on, "ends_on": ends_on}
    events.save(actor, RELEASE_CORRECTED, release, "dates", data=data)
    return release


@transaction.atomic
def describe_use(
    *,
    actor: Actor,
    use: ModelUse,
    host: str = "",
    modifications: Sequence[Mapping[str, Any]] | None = None,
    is_substantial: bool = False,
    is_offered: bool = False,
) -> ModelUse:
    """Say who serves the model, and what was changed. Fine-tuning is always substantial."""
    actor.require(Right.RELEASE, use.release.deployment.deployer_id)
    lineage.fresh(use)
    use.refresh_from_db()
    before = [getattr(use, field) for field in SETUP]
    use.host = ensure_organisation(actor=actor, name=host) if host else None
    use.modifications = None if modifications is None else _checked(modifications)
    is_tuned = any(item["kind"] == Modification.FINE_TUNING for item in modifications or ())
    use.is_substantial, use.is_offered = is_substantial or is_tuned, is_offered
    if before != [getattr(use, field) for field in SETUP]:
        use.store("setup")
        note = lineage.add_note(actor, use, LinkNote.Kind.DESCRIBED, _in_words(use))
        data = {"deployment": use.release.deployment_id, "release": use.release_id}
        events.record(actor, USE_DESCRIBED, created=[note], changed=[(use, "setup")], data=data)
    return use


def _checked(modifications: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    by_kind = {item["kind"]: item for item in modifications}
    if len(by_kind) != len(modifications):
        raise Refused("Give each kind of modification once.", field="modifications")
    return [
        {"users_can_alter": False, **by_kind[kind], "kind": kind}
        for kind in Modification.values
        if kind in by_kind
    ]


def _in_words(use: ModelUse) -> str:
    unchanged = "Modifications: not stated" if use.modifications is None else "No modifications"
    lines = [f"Served by: {use.host or 'not stated'}", *(use.changes or [unchanged])]
    lines += ["Substantially modified"] * use.is_substantial
    return "\n".join(lines + ["Offered to others"] * use.is_offered)
