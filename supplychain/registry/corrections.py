"""Correcting and withdrawing a release or a model that was recorded by mistake."""

from typing import Any

from django.db import transaction

from core import clock
from core.accounts.selectors import organisation_named
from core.accounts.services import ensure_organisation
from core.actors import Actor
from core.errors import Conflict, Refused
from core.rights import Right
from supplychain.lineage import selectors
from supplychain.lineage import services as lineage
from supplychain.lineage.ai_models import checked_name
from supplychain.lineage.amendments import amend, refuse_if_relied_on
from supplychain.models import AIModel, Amendment, Lineage, ModelUse, Release
from supplychain.registry import model_changes, releases
from supplychain.versions import release_named

Kind = Amendment.Kind


@transaction.atomic
def amend_release(*, actor: Actor, release: Release, reason: str = "", **given: Any) -> Release:
    """Correct any of `version`, `starts_on`, `ends_on`, `models` and `model_changed_on` at once."""
    release = releases.for_change(actor, release)
    dates = {name: given.get(name, getattr(release, name)) for name in ("starts_on", "ends_on")}
    releases.correct_release(actor=actor, release=release, **dates)
    if "version" in given:
        _correct_version(actor, release, given["version"], reason)
    if day := given.get("model_changed_on"):
        model_changes.redate_change(actor=actor, release=release, day=day, reason=reason)
    if "models" in given:
        names = given["models"]
        model_changes.correct_models(actor=actor, release=release, models=names, reason=reason)
    release.refresh_from_db()
    return release


def _correct_version(actor: Actor, release: Release, version: str, reason: str) -> None:
    before, version = release.version, releases.checked_version(version)
    if version == before:
        return
    if twin := release_named(release.deployment.releases.exclude(pk=release.pk), version):
        message = (
            f"{twin.title} is recorded already. If this release repeats it, withdraw this one."
        )
        raise Conflict(message, field="version")
    release.version = version
    amend(actor, release, Kind.VERSION, "identity", before=before, after=version, reason=reason)


@transaction.atomic
def withdraw_release(*, actor: Actor, release: Release, reason: str) -> Release:
    """Withdraw a release recorded by mistake, and attribute its reports among the others.

    It is refused while a fix or an evaluation rests on it, since their verdicts would go with it.
    """
    release = releases.for_change(actor, release)
    reason = lineage.checked_reason(reason, required=True)
    refuse_if_relied_on(release, "withdrawn", ModelUse._meta.label, "incidents.Report")
    for use in release.uses.all():
        lineage.remove_link(actor=actor, link=use, reason=reason)
    release.withdrawn_at = clock.now()
    amend(actor, release, Kind.WITHDRAWN, "withdrawal", reason=reason)
    return release


def _for_change(actor: Actor, model: AIModel) -> AIModel:
    model = AIModel.objects.select_for_update().get(pk=model.pk)
    actor.require(Right.RELEASE, model.provider_id)
    if model.withdrawn_at:
        raise Conflict("This model has been withdrawn. Add it again to restore it.")
    return model


@transaction.atomic
def rename_model(*, actor: Actor, model: AIModel, name: str, reason: str = "") -> AIModel:
    """Rename a model.

    Its old name still leads to it. Only the operator gives it to another provider.
    """
    model, name = _for_change(actor, model), checked_name(name, "name")
    before, prefix = model.name, name.partition("/")[0]
    if name == before:
        return model
    if (twin := selectors.model_named(name, or_formerly=False)) and twin != model:
        message = f"{twin} is recorded already. Correct the releases to it, then withdraw this one."
        raise Conflict(message, field="name")
    is_same_start = prefix.casefold() == before.partition("/")[0].casefold()
    if not is_same_start and organisation_named(prefix) != model.provider:
        if not actor.is_operator:
            raise Refused("Only the operator can give a model to another provider.", field="name")
        links_only = (ModelUse._meta.label, Lineage._meta.label)
        refuse_if_relied_on(model, "given to another provider", *links_only)
        model.provider = ensure_organisation(actor=actor, name=prefix)
    model.name = name
    amend(actor, model, Kind.NAME, "identity", before=before, after=name, reason=reason)
    return model


@transaction.atomic
def withdraw_model(*, actor: Actor, model: AIModel, reason: str) -> AIModel:
    """Take it off the lists. It is refused while any harm can be traced to it."""
    model, reason = _for_change(actor, model), lineage.checked_reason(reason, required=True)
    for link in model.parent_links.all():
        lineage.remove_link(actor=actor, link=link, reason=reason)
    refuse_if_relied_on(model, "withdrawn")
    if model.sets.filter(reports__isnull=False).exists():
        raise Conflict("It cannot be withdrawn, since a report traces to it.")
    model.withdrawn_at = clock.now()
    amend(actor, model, Kind.WITHDRAWN, "withdrawal", reason=reason)
    return model
