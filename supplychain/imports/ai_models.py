"""Storing what a BOM or a model card says: all of it, or nothing."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import IO

from django.db import transaction

from core.accounts.services import ensure_organisation
from core.actors import Actor
from core.errors import Refused, TooLarge
from core.files import documents
from core.models import Organisation
from core.rights import Right
from supplychain import model_names
from supplychain.imports import boms, cards, naming, xml_boms
from supplychain.lineage import ai_models, selectors
from supplychain.lineage import graph as lineage_graph
from supplychain.lineage.selectors import notes, speaks_for
from supplychain.models import AIModel, Lineage, LinkNote, Party

MAX_BYTES = 5_000_000
MAX_KEPT = 500  # models, and links, in one file


@dataclass
class Outcome:
    models: list[AIModel]
    warnings: list[str]
    models_added: int = 0
    links_added: int = 0

    def __str__(self) -> str:
        known = len(self.models) - self.models_added
        return f"Models: {self.models_added} added, {known} known. Links: {self.links_added} added."


def import_models(
    *, actor: Actor, file: IO[bytes], name: str = "", organisation: Organisation | None = None
) -> Outcome:
    """Take in a file, for the operator or in the name of the actor's organisation."""
    actor.require(Right.RELEASE, organisation.pk if organisation else None)
    name = name.strip() and ai_models.checked_name(model_names.hub_id(name) or name, "name")
    findings = _read(documents.read_text(file, limit=MAX_BYTES), name)
    if max(len(set(findings.models)), len(findings.links)) > MAX_KEPT:
        raise TooLarge(
            f"A file may hold at most {MAX_KEPT} models and {MAX_KEPT} links between them."
        )
    _refuse_cycles(findings)
    return _store(actor, findings, organisation and speaks_for(actor, organisation))


def _read(text: str, name: str) -> naming.Findings:
    if text.lstrip().startswith("{"):
        document = documents.parse_json(text)
        if not {"bomFormat", "specVersion"} & document.keys():
            raise Refused(cards.NEITHER)
        return boms.read(document, name)
    if xml_boms.is_xml(text):
        return boms.read(xml_boms.parse(text), name)
    return cards.read(cards.front_matter(text), name)


def _refuse_cycles(findings: naming.Findings) -> None:
    graph: TopologicalSorter[str] = TopologicalSorter()
    for child, parent in findings.links:
        graph.add(parent.lower(), child.lower())
    try:
        graph.prepare()
    except CycleError as error:
        cycle = " derives from ".join(repr(name[:200]) for name in error.args[1][:10])
        raise Refused(f"The lineage has a cycle: {cycle}.") from None


@transaction.atomic
def _store(actor: Actor, findings: naming.Findings, uploader: Organisation | None) -> Outcome:
    outcome, models = Outcome([], list(dict.fromkeys(findings.warnings))), {}
    for name in dict.fromkeys(map(ai_models.checked_name, findings.models)):
        outcome.models_added += selectors.model_named(name) is None
        if name in findings.providers:
            ensure_organisation(actor=actor, name=findings.providers[name])
        models[name] = ai_models.ensure_model(actor=actor, name=name)
    outcome.models = list(dict.fromkeys(models.values()))
    for (child, parent), relation in findings.links.items():
        link = Lineage(child=models[child], parent=models[parent], relation=relation)
        link.asserted_as, link.asserted_by = Party.IMPORT, uploader
        if known := link.child.parent_links.filter(parent=link.parent).first():
            is_open = known.relation == Lineage.Relation.UNSTATED
            if is_open and actor.may(Right.RELEASE, link.child.provider_id):
                ai_models.relate(actor, known, relation)
        elif objection := _objection(actor, link):
            ai_models.refuse_cycle(link.child, link.parent)
            outcome.warnings.append(f"“{link}” was left out: {objection}.")
        else:
            ai_models.add_link(actor, link)
            outcome.links_added += 1
    return outcome


def _objection(actor: Actor, link: Lineage) -> str:
    """Say why an import may not add this link, or return "".

    Someone else's file may fill a gap in an absent provider's lineage, and no more.
    """
    if notes(**link.ends, kind=LinkNote.Kind.REMOVED).exists():
        return "a person has removed that link"
    provider = link.child.provider
    if actor.may(Right.RELEASE, provider.pk):
        return ""
    if provider.is_claimed:
        return f"{provider} keeps its own lineage here"
    if link.child.parent_links.exclude(asserted_by=link.asserted_by).exists():
        return "someone else has recorded that model's lineage"
    above = [link.parent, *(found.parent for found in lineage_graph.ancestry([link.parent.pk]))]
    if any(actor.may(Right.READ, model.provider_id) for model in above):
        # As its upstream provider, they would see the counts of everyone who runs it.
        return "only the operator can record that another's model derives from yours"
    return ""
