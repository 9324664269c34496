"""Reading models and their lineage from a CycloneDX BOM."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Any
from urllib.parse import unquote

from core.accounts.names import name_key
from core.errors import Refused
from supplychain import model_names
from supplychain.imports import cyclonedx, naming
from supplychain.imports.naming import Findings
from supplychain.lineage import selectors

Component = dict[str, Any]
_HUBS = {"huggingface", "huggingfacehub", "huggingfaceco", "unknown", "noassertion", "na", ""}
_BASE_TAG = re.compile(r"""\bbase_model:(?:([a-z]+):)?([^\s,'"\]]+)""")
_HOME_PAGES = ("model-card", "distribution", "website", "vcs")


def read(bom: dict[str, Any], name: str) -> Findings:
    """Read the models and lineage in a BOM.

    `name` is for a BOM of one model, and overrules what the BOM calls it.
    """
    bom = cyclonedx.tidied(bom)
    findings = Findings(warnings=cyclonedx.check(bom))
    models = list(_models([*_subject(bom.get("metadata", {})), *bom.get("components", [])]))
    uses = _uses(bom, models)
    given = [_name(item, findings) for item in models]
    findings.models = list(filter(None, given))
    names = [
        found or findings.identify(item["name"]) for item, found in zip(models, given, strict=True)
    ]
    if name and name.lower() not in (found.lower() for found in names if found):
        names = _renamed(names, name)
    if names and not any(names):
        raise Refused(
            f"The BOM gives no provider for {models[0]['name'][:100]!r}. Add a group or supplier "
            "to it, or give the model's name (--name provider/name).",
            field="name",
        )
    findings.models = list(filter(None, names))
    for item, found in zip(models, names, strict=True):
        if found:
            _trace(item, found, findings)
        else:
            findings.leave_out(item["name"])
    by_ref = {item.get("bom-ref"): found for item, found in zip(models, names, strict=True)}
    for user, used in ((by_ref[one], by_ref[other]) for one, other in uses):
        if user and used and user != used and (user, used) not in findings.links:
            findings.warnings.append(
                f"{user} depends on {used}, which was not taken as lineage. If it derives from "
                "it, list it under pedigree.ancestors."
            )
    if not models:
        findings.warnings.append("The BOM has no component of the type machine-learning-model.")
    return findings


def _subject(metadata: dict[str, Any]) -> list[Component]:
    """Give the component that a BOM describes, with the BOM's supplier as default publisher.

    `manufacturer` is not used, since it names whoever made the BOM.
    """
    maker = (metadata.get("supplier") or metadata.get("manufacture") or {}).get("name", "")
    return [{"publisher": maker} | metadata["component"]] if "component" in metadata else []


def _renamed(names: list[str | None], name: str) -> list[str | None]:
    if len(set(names)) > 1 or names.count(None) > 1:
        raise Refused(f"The BOM has several models, and none is {name}.", field="name")
    return [name] * len(names)


def _is_model(item: Component) -> bool:
    return item["type"] == "machine-learning-model" or "modelCard" in item


def _models(components: list[Component]) -> Iterator[Component]:
    for item in components:
        if _is_model(item):
            yield item
        yield from _models(item.get("components", []))


def _uses(bom: dict[str, Any], models: list[Component]) -> list[tuple[str, str]]:
    """List which of a BOM's models depend on which.

    Depending on a model is using it, which is no lineage. But a cycle shows a broken BOM.
    """
    names = {item.get("bom-ref"): item["name"][:100] for item in models}
    graph: TopologicalSorter[str] = TopologicalSorter()
    uses = [
        (entry["ref"], ref)
        for entry in bom.get("dependencies", [])
        for ref in entry.get("dependsOn", [])
        if entry["ref"] in names and ref in names
    ]
    for user, used in uses:
        graph.add(user, used)
    try:
        graph.prepare()
    except CycleError as error:
        cycle = " → ".join(names[ref] for ref in error.args[1][:10])
        raise Refused(f"The BOM's models depend on each other in a cycle: {cycle}.") from None
    return uses


def _properties(item: Component, name: str) -> list[str]:
    card = item.get("modelCard")
    loose = card.get("properties") if isinstance(card, dict) else None
    return [
        entry["value"]
        for entry in [*item.get("properties", []), *(loose if isinstance(loose, list) else [])]
        if isinstance(entry, dict)
        and isinstance(entry.get("value"), str)
        and name_key(str(entry.get("name")).rpartition(":")[2]) == name_key(name)
    ]


def _trace(item: Component, name: str, findings: Findings) -> None:
    findings.models.append(name)
    tagged = _BASE_TAG.findall(" ".join([*item.get("tags", []), *_properties(item, "tags")]))
    said = [*_properties(item, "base_model_relation"), *(word for word, _ in tagged if word), ""]
    relation = naming.relation_named(said[0])
    for key in ("ancestors", "descendants"):
        for kin in item.get("pedigree", {}).get(key, []):
            if not _is_model(kin):
                continue
            if not (found := _name(kin, findings) or findings.identify(kin["name"], child=name)):
                findings.leave_out(kin["name"])
                continue
            version, own = kin.get("version"), item.get("version")
            if (
                found.lower() == name.lower().partition("@")[0]
                and version
                and own not in (None, version)
            ):
                found = f"{found}@{version[:12]}"  # another version of itself is no cycle
            if key == "ancestors":
                findings.derive(name, found, relation)
            else:
                findings.derive(found, name, naming.Relation.UNSTATED)
            _trace(kin, found, findings)
    for bases in _properties(item, "base_model"):
        for base in re.findall(r"""[^\s,'"\[\]]+""", bases):
            if found := findings.identify(base, child=name):
                findings.derive(name, found, relation)
    # A tag may give a parent's former id, which beside the pedigree would make two of one.
    if tagged and not any(child == name for child, _ in findings.links):
        for _, base in tagged:
            if (found := naming.full_name(base)) and found.lower() != name.lower():
                findings.derive(name, found, relation)


def _name(item: Component, findings: Findings) -> str | None:
    """The id that the model's card would have, by the surest sign that the component gives."""
    own = naming.without_commit(item["name"])
    own = model_names.hub_id(own) or own.removeprefix("models/")
    if packaged := model_names.hub_id(item.get("purl", "")):
        spelled = (own, f"{item.get('group')}/{own}", *_hub_pages(item))  # a purl may be lower case
        return next((text for text in spelled if text.lower() == packaged.lower()), packaged)
    if re.fullmatch(r"[^/\s]+/[^/]+", own):
        return own
    pages = _hub_pages(item)
    for page in pages:
        if name_key(own) in (name_key(page), name_key(page.partition("/")[2])):
            return page
    providers = [text for text in _providers(item) if name_key(text) not in _HUBS]
    # A page of another name may be a base model's, so it counts only where the name is no id.
    if len(pages) == 1 and (" " in own or not providers) and not item.get("pedigree"):
        return pages[0]
    if not providers:
        return naming.full_name(own)
    own = "-".join(own.replace(";", " ").split())
    names = {f"{naming.handle(provider)}/{own}": provider for provider in providers[:10]}
    # With no group, a supplier may only pass on a model that is listed under its author.
    listed = () if item.get("group") or len(names) == 1 else filter(selectors.model_named, names)
    name = next(chain(listed, names))
    findings.providers[name] = names[name]
    return name


def _hub_pages(item: Component) -> list[str]:
    links = [link for link in item.get("externalReferences", []) if link["type"] in _HOME_PAGES]
    addresses = [*(link["url"] for link in links), item.get("bom-ref", "")]
    return list(dict.fromkeys(filter(None, map(model_names.hub_id, addresses))))


def _providers(item: Component) -> list[str]:
    namespace = re.match(r"pkg:[^/]+/([^/@?#]+)/", unquote(item.get("purl", "")))
    parties = [item.get(key, {}) for key in ("supplier", "manufacturer")]
    named = [
        item.get("group", ""),
        namespace[1] if namespace else "",
        *(naming.hub_account(url) or "" for party in parties for url in party.get("url", [])),
        *(party.get("name", "") for party in parties),
        item.get("author", ""),
        *(author.get("name", "") for author in item.get("authors", [])),
        item.get("publisher", ""),
    ]
    return [naming.hub_account(t) or re.sub(r"<[^<>]*>", "", t[:200]).strip() for t in named]
