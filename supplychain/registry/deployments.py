"""Adding and describing deployments."""

import re
from itertools import count

from django.db import transaction
from django.utils.text import slugify

from core.accounts.names import product_key
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.models import Organisation
from core.rights import Right
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.registry.events import DEPLOYMENT_ADDED, DEPLOYMENT_DESCRIBED

MAX_NAME = 200
MAX_DESCRIPTION = 300


def free_slug(name: str) -> str:
    """A slug that no deployment has. It is an address, and never says which product is meant."""
    stem = slugify(name)[:70].strip("-_") or "product"
    slugs = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return next(slug for slug in slugs if not Deployment.objects.filter(slug=slug).exists())


def own_product(deployer: Organisation, name: str) -> Deployment | None:
    """The organisation's product of this name. Another's product may have the same name."""
    key = product_key(name)
    return next((d for d in deployer.deployments.all() if product_key(d.name) == key), None)


@transaction.atomic
def add_deployment(
    *,
    actor: Actor,
    slug: str,
    deployer: Organisation,
    name: str = "",
    description: str = "",
    sector: str = "",
    stage: str = "",
) -> Deployment:
    actor.require(Right.RELEASE, deployer.pk)
    slug = slug.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", slug):
        message = f"“{slug[:80]}” is no slug. Use up to 80 letters, digits and hyphens."
        raise Refused(message, field="slug")
    if len(name) > MAX_NAME:
        raise Refused(f"A name may be at most {MAX_NAME} characters.", field="name")
    if deployment := Deployment.objects.filter(slug=slug).first():
        if deployment.deployer != deployer:
            raise Conflict(f"“{slug}” is already run by {deployment.deployer}.", field="slug")
        is_other = product_key(name) != product_key(deployment.name)
        if name and is_other and slugify(name) == slugify(deployment.name):
            message = f"“{slug}” stands for {deployment.name}. Give {name} a slug of its own."
            raise Conflict(message, field="slug")
        return deployment
    name = name.strip() or re.sub("[-_]", " ", slug).title()
    deployment = Deployment(
        slug=slug, name=name, description=description, sector=sector, stage=stage, deployer=deployer
    )
    events.save(actor, DEPLOYMENT_ADDED, deployment)
    return deployment


@transaction.atomic
def describe_deployment(*, actor: Actor, deployment: Deployment, **profile: str) -> Deployment:
    """Change its name, description, sector or stage. Its slug stays, since links hold it."""
    actor.require(Right.RELEASE, deployment.deployer_id)
    lock(deployment.pk)
    deployment = Deployment.objects.get(pk=deployment.pk)
    for field in ("name", "description", "sector", "stage"):
        setattr(deployment, field, profile.get(field, getattr(deployment, field)))
    deployment.is_edited = True
    data = {"deployment": deployment.pk, "sector": deployment.sector, "stage": deployment.stage}
    events.save(actor, DEPLOYMENT_DESCRIBED, deployment, "identity", "profile", data=data)
    return deployment
