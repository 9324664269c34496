"""Changing the registry."""

import re
from collections.abc import Sequence
from datetime import date

from django.db import transaction

from core.accounts.services import ensure_organisation
from core.actors import Actor, Right
from core.errors import Conflict, Refused
from core.log import events
from core.models import Organisation
from supplychain import selectors
from supplychain.attribution import release_named
from supplychain.models import AIModel, Deployment, Lineage, ModelUse, Release


def lock(deployment_id: int) -> None:
    """Serialise changes within one deployment. It does not hold up new reports."""
    Deployment.objects.select_for_update(no_key=True).only("pk").get(pk=deployment_id)


@transaction.atomic
def ensure_model(*, actor: Actor, name: str, provider: Organisation | None = None) -> AIModel:
    """The model of this name. A new one belongs to the provider that its name begins with."""
    name = name.strip()
    if len(name) > 200 or not re.fullmatch(r"[^/\s;][^/;]*/[^\s;][^;]*", name):
        raise Refused(f"“{name[:200]}” is no model name. Write provider/name.", field="models")
    if model := AIModel.objects.filter(name__iexact=name).first():
        return model
    provider = provider or ensure_organisation(actor=actor, name=name.partition("/")[0])
    model = AIModel(name=name, provider=provider)
    events.save(actor, "model.added", model)
    return model


@transaction.atomic
def add_model(
    *,
    actor: Actor,
    name: str,
    parents: Sequence[tuple[str, str]] = (),
    provider: Organisation | None = None,
) -> AIModel:
    """Record a model, and the (name, relation) of each model that it derives from."""
    model = ensure_model(actor=actor, name=name, provider=provider)
    actor.require(Right.RELEASE, model.provider_id)
    for parent_name, relation in parents:
        parent = ensure_model(actor=actor, name=parent_name)
        if model.parent_links.filter(parent=parent).exists():
            continue
        if model in [parent, *(link.parent for link in selectors.ancestry([parent.pk]))]:
            raise Refused(f"{model} cannot derive from {parent}: that would make a cycle.")
        events.save(actor, "lineage.added", Lineage(child=model, parent=parent, relation=relation))
    return model


@transaction.atomic
def add_deployment(
    *,
    actor: Actor,
    slug: str,
    deployer: Organisation,
    name: str = "",
    description: str = "",
    sector: str = "",
) -> Deployment:
    actor.require(Right.RELEASE, deployer.pk)
    slug = slug.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", slug):
        message = f"“{slug[:80]}” is no slug. Use up to 80 letters, digits and hyphens."
        raise Refused(message, field="slug")
    if len(name) > 200:
        raise Refused("A name may be at most 200 characters.", field="name")
    if deployment := Deployment.objects.filter(slug=slug).first():
        if deployment.deployer != deployer:
            raise Conflict(f"“{slug}” is already run by {deployment.deployer}.", field="slug")
        return deployment
    name = name.strip() or re.sub("[-_]", " ", slug).title()
    deployment = Deployment(
        slug=slug, name=name, description=description, sector=sector, deployer=deployer
    )
    events.save(actor, "deployment.added", deployment)
    return deployment


@transaction.atomic
def record_release(
    *,
    actor: Actor,
    deployment: Deployment,
    version: str = "",
    models: Sequence[str] = (),
    starts_on: date | None = None,
) -> Release:
    """Make the release if it is missing, and add the models that it lacks.

    A new release that names no model runs those of the one before it.
    """
    actor.require(Right.RELEASE, deployment.deployer_id)
    if len(version) > 100:
        raise Refused("A version may be at most 100 characters.", field="version")
    lock(deployment.pk)
    known = list(deployment.releases.all())
    release = release_named(known, version)
    wanted = {ensure_model(actor=actor, name=name) for name in models}
    new: list[Release | ModelUse] = []
    if release is None:
        release = deployment.releases.create(version=version.strip(), starts_on=starts_on)
        new.append(release)
        if known and not wanted:
            wanted = set(known[-1].ai_models.all())
    new += [release.uses.create(ai_model=model) for model in wanted - set(release.ai_models.all())]
    if new:
        data = {"deployment": deployment.pk, "release": release.pk, "starts_on": release.starts_on}
        events.record(actor, "release.recorded", created=new, data=data)
    return release


@transaction.atomic
def correct_release(
    *, actor: Actor, release: Release, starts_on: date | None, ends_on: date | None
) -> Release:
    actor.require(Right.RELEASE, release.deployment.deployer_id)
    if starts_on and ends_on and ends_on < starts_on:
        raise Refused("A release cannot end before it starts.", field="ends_on")
    lock(release.deployment_id)
    release.starts_on, release.ends_on = starts_on, ends_on
    data = {"deployment": release.deployment_id, "starts_on": starts_on, "ends_on": ends_on}
    events.save(actor, "release.corrected", release, "dates", data=data)
    return release
