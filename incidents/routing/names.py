"""The public names of the products and companies that the operator adds for a report."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.accounts.names import product_key
from core.accounts.services import ensure_organisation
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.models import Organisation
from incidents.engine.text.masking import LABEL, mask_together
from incidents.models import Report
from incidents.reports import masking
from incidents.routing.events import DEPLOYMENT_RENAMED, ROUTING_CHECKED
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.registry.deployments import add_deployment, free_slug, own_product

MAX_NAME_WORDS = 3  # up to here, what looks like a person's name is a product's: "Ask Dr Penny"
MAX_COPIED_WORDS = 6  # a longer run of the reporter's words is a sentence, not a name


def holds_reporters_words(report: Report, name: str) -> bool:
    """Whether a name has a personal detail, a hidden phrase or a sentence of the report in it."""
    # Not by the report's own masking, which spares the name of its product.
    *_, masked = mask_together([report.text, report.product, name], masking.hidden_phrases(report))
    labels = {found[0] for found in LABEL.finditer(masked)}
    words = len(name.split())
    is_sentence = words > MAX_COPIED_WORDS and product_key(name) in product_key(report.product)
    return is_sentence or bool(labels if words > MAX_NAME_WORDS else labels - {"[name]"})


def _check(report: Report, name: str, field: str) -> None:
    if holds_reporters_words(report, name):
        message = (
            "Anyone can read this name, and it seems to hold a personal detail or the reporter's "
            "own words. Give the name alone. If it is right, add it in the registry first."
        )
        raise Refused(message, field=field)


@transaction.atomic
def product_for(*, actor: Actor, report: Report, name: str, deployer: str) -> Deployment:
    """That company's product of that name. Either is added if it is missing."""
    actor.require_operator()
    _check(report, name, "name")
    _check(report, deployer, "deployer")
    company = ensure_organisation(actor=actor, name=deployer)
    return own_product(company, name) or add_deployment(
        actor=actor, slug=free_slug(name), name=name, deployer=company
    )


def replace(actor: Actor, deployment: Deployment, name: str) -> None:
    """Give a product a name and a slug in place of those made from a report. Lock it first."""
    deployment.name, deployment.slug = name, free_slug(name)
    data = {"deployment": deployment.pk}
    events.save(actor, DEPLOYMENT_RENAMED, deployment, "identity", data=data)


@transaction.atomic
def settle_doubt(*, actor: Actor, report: Report, name: str | None = None) -> None:
    """Record that the operator has looked. Another `name` replaces the product's, and its slug."""
    actor.require_operator()
    if not (doubt := report.routing_doubts.first()):
        raise Conflict("Nothing about this report's routing waits to be checked.")
    lock(doubt.deployment_id)
    if name and name != doubt.deployment.name:
        _check(report, name, "name")
        replace(actor, doubt.deployment, name)
    events.record(actor, ROUTING_CHECKED, about=[report, doubt.deployment])
    doubt.delete()


Place = Deployment | Organisation


def place_label(place: Place) -> str:
    if isinstance(place, Deployment):
        return f"{place.name} ({place.deployer})"
    return _("%(name)s, but I don't know which product") % {"name": place.name}
