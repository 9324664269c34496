"""Recording AI models and their lineage."""

import re
from collections.abc import Sequence

from django.db import transaction

from core.accounts.names import name_key
from core.accounts.selectors import organisation_named
from core.accounts.services import ensure_organisation
from core.actors import Actor
from core.errors import Refused
from core.log import events
from core.models import Organisation
from core.organisations.merging import add_alias
from core.rights import Right
from supplychain.lineage import graph, selectors, services
from supplychain.lineage.amendments import amend
from supplychain.lineage.events import LINEAGE_ADDED, LINK_DESCRIBED, MODEL_ADDED
from supplychain.models import AIModel, Amendment, Lineage, LinkNote, Party

MAX_NAME = 200
MAX_PARENTS = 50  # named at once
MAX_NAMES_TEXT = 5000  # characters, of a list of names typed into a form


def checked_name(name: str, field: str = "models") -> str:
    name = name.strip()
    is_sound = len(name) <= MAX_NAME and name.isprintable() and name_key(name.partition("/")[0])
    if not is_sound or "://" in name or not re.fullmatch(r"[^/\s;][^/;]*/[^\s;][^;]*", name):
        shown = "".join(filter(str.isprintable, name[:MAX_NAME]))
        raise Refused(f"“{shown}” is no model name. Write provider/name.", field=field)
    return name


@transaction.atomic
def ensure_model(
    *, actor: Actor, name: str, provider: Organisation | None = None, or_formerly: bool = True
) -> AIModel:
    """The model of this name. A new one belongs to the provider that its name begins with.

    Only the operator can name another, which then also gets that beginning if it is free.
    """
    name = checked_name(name)
    if model := selectors.model_named(name, or_formerly=or_formerly):
        if model.withdrawn_at:
            model.withdrawn_at = None
            amend(actor, model, Amendment.Kind.RESTORED, "withdrawal")
        return model
    prefix = name.partition("/")[0]
    owner = organisation_named(prefix)
    if provider and provider != owner:
        actor.require_operator()
        if owner is None:
            add_alias(actor=actor, organisation=provider, name=prefix)
    model = AIModel(name=name, provider=provider or ensure_organisation(actor=actor, name=prefix))
    events.save(actor, MODEL_ADDED, model)
    return model


@transaction.atomic
def add_model(
    *,
    actor: Actor,
    name: str,
    parents: Sequence[tuple[str, str]] = (),
    provider: Organisation | None = None,
) -> AIModel:
    """Record a model, and the (name, relation) of each model that it derives from.

    It may take a name that another model once had by mistake.
    """
    if len(parents) > MAX_PARENTS:
        raise Refused(f"Name at most {MAX_PARENTS} models at once.", field="parents")
    model = ensure_model(actor=actor, name=name, provider=provider, or_formerly=False)
    actor.require(Right.RELEASE, model.provider_id)
    for parent_name, relation in parents:
        parent = ensure_model(actor=actor, name=parent_name)
        if link := model.parent_links.filter(parent=parent).first():
            relate(actor, link, relation)
        else:
            link = Lineage(child=model, parent=parent, relation=relation)
            services.sign(actor, link, Party.PROVIDER)
            add_link(actor, link)
    return model


def refuse_cycle(child: AIModel, parent: AIModel) -> None:
    # Two links made at once could close a cycle between them, so they queue on one row.
    AIModel.objects.select_for_update(no_key=True).order_by("pk").first()
    if child in [parent, *(link.parent for link in graph.ancestry([parent.pk]))]:
        raise Refused(f"{child} cannot derive from {parent}: that would make a cycle.")


def add_link(actor: Actor, link: Lineage) -> None:
    refuse_cycle(link.child, link.parent)
    events.save(actor, LINEAGE_ADDED, link, data=link.ends)


def relate(actor: Actor, link: Lineage, relation: str) -> None:
    """Change how a model derives from its parent."""
    if relation not in (link.relation, Lineage.Relation.UNSTATED):
        before, link.relation = link.get_relation_display(), relation
        link.store("link")
        text = f"Relation: {link.get_relation_display()}, not {before}."
        note = services.add_note(actor, link, LinkNote.Kind.DESCRIBED, text)
        events.record(actor, LINK_DESCRIBED, created=[note], changed=[(link, "link")])
