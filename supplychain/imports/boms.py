"""Reading models and their lineage from a CycloneDX BOM."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any
from urllib.parse import unquote

from core.accounts.names import name_key
from core.errors import Refused
from supplychain.imports import cyclonedx, naming
from supplychain.imports.naming import Findings

Component = dict[str, Any]
_HUBS = {"huggingface", "huggingfacehub", "huggingfaceco", "unknown", "noassertion", "na", ""}
_HOME_PAGES = ("model-card", "distribution", "website", "vcs")


def read(bom: dict[str, Any], name: str) -> Findings:
    """`name` is for a BOM of one model, and overrules what the BOM calls it."""
    findings = Findings(warnings=cyclonedx.check(bom))
    metadata = bom.get("metadata", {})
    subject = metadata.get("component")
    makers = {key: metadata[key] for key in ("supplier", "manufacturer") if key in metadata}
    models = list(_models([*([makers | subject] if subject else []), *bom.get("components", [])]))
    _check_dependencies(bom, models)
    names = [_name(item, findings) for item in models]
    if name and name.lower() not in (found.lower() for found in names if found):
        names = _renamed(names, name)
    if names and not any(names):
        raise Refused(
            f"The BOM gives no provider for {models[0]['name'][:100]!r}. Add a group or supplier "
            "to it, or give the model's name (--name provider/name).",
            field="name",
        )
    for item, found in zip(models, names, strict=True):
        if found:
            _trace(item, found, findings)
        else:
            findings.leave_out(item["name"])
    if not models:
        findings.warnings.append("The BOM has no component of the type machine-learning-model.")
    return findings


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


def _check_dependencies(bom: dict[str, Any], models: list[Component]) -> None:
    """Depending on a model is using it, which is no lineage. But a cycle shows a broken BOM."""
    names = {item.get("bom-ref"): item["name"][:100] for item in models}
    graph: TopologicalSorter[str] = TopologicalSorter()
    for entry in bom.get("dependencies", []):
        graph.add(entry["ref"], *(ref for ref in entry.get("dependsOn", []) if ref in names))
    try:
        graph.prepare()
    except CycleError as error:
        cycle = " → ".join(names[ref] for ref in error.args[1][:10])
        raise Refused(f"The BOM's models depend on each other in a cycle: {cycle}.") from None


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
    relation = naming.relation_named("".join(_properties(item, "base_model_relation")[:1]))
    for key in ("ancestors", "descendants"):
        for kin in item.get("pedigree", {}).get(key, []):
            if not _is_model(kin):
                continue
            if not (found := _name(kin, findings)):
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
            if found := naming.full_name(base):
                findings.derive(name, found, relation)


def _name(item: Component, findings: Findings) -> str | None:
    """The id that the model's card would have, by the surest sign that the component gives."""
    own = naming.without_commit(item["name"])
    own = naming.hub_id(own) or own
    if packaged := naming.hub_id(item.get("purl", "")):
        spelled = (own, f"{item.get('group')}/{own}", *_hub_pages(item))  # a purl may be lower case
        return next((text for text in spelled if text.lower() == packaged.lower()), packaged)
    if re.fullmatch(r"[^/\s]+/[^/]+", own):
        return own
    pages = _hub_pages(item)
    for page in pages:
        if name_key(own) in (name_key(page), name_key(page.partition("/")[2])):
            return page
    provider = next((text for text in _providers(item) if name_key(text) not in _HUBS), None)
    # A page of another name may be a base model's, so it counts only where the name is no id.
    if len(pages) == 1 and (" " in own or not provider) and "pedigree" not in item:
        return pages[0]
    if not provider:
        return naming.full_name(own)
    name = f"{naming.handle(provider)}/{'-'.join(own.replace(';', ' ').split())}"
    findings.providers[name] = provider
    return name


def _hub_pages(item: Component) -> list[str]:
    links = [link for link in item.get("externalReferences", []) if link["type"] in _HOME_PAGES]
    addresses = [*(link["url"] for link in links), item.get("bom-ref", "")]
    return list(dict.fromkeys(filter(None, map(naming.hub_id, addresses))))


def _providers(item: Component) -> list[str]:
    namespace = re.match(r"pkg:[^/]+/([^/@?#]+)/", unquote(item.get("purl", "")))
    named = [
        item.get("group", ""),
        namespace[1] if namespace else "",
        *(item.get(key, {}).get("name", "") for key in ("supplier", "manufacturer")),
        item.get("author", ""),
        *(author.get("name", "") for author in item.get("authors", [])),
        item.get("publisher", ""),
    ]
    return [re.sub(r"<[^<>]*>", "", text[:200]).strip() for text in named]
