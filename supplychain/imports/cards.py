"""Reading a Hugging Face model card."""

import re
from typing import Any

from core.errors import Refused
from core.files import documents
from supplychain.imports.naming import Findings, Relation, relation_named

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(---|\.\.\.)[ \t]*$", re.MULTILINE)
_QUANTISED = re.compile(r"\b(gguf|gptq|awq|exl2|[48]-?bit|int[48]|fp8)\b", re.IGNORECASE)
_CARD_KEYS = {"base_model", "license", "tags", "library_name", "pipeline_tag", "model-index"}
_MARKDOWN = re.compile(r"^(#+ |===|\[?!\[|<(div|p|h1|img|a)\b)", re.MULTILINE)
_SCORES = re.compile(r"^model-index:.*(?:\n(?:[ -].*)?$)*+", re.MULTILINE)
NEITHER = "This is neither a CycloneDX BOM, in JSON or XML, nor a Hugging Face model card."


def front_matter(text: str) -> Any:
    """The YAML at the top of a card. A file may also be that YAML alone, or a card with none."""
    if opening := _OPENING.match(text):
        closing = _CLOSING.search(text, opening.end())
        top = text[: closing.start() if closing else None]
        if len(top) > documents.MAX_YAML:  # an embedding model lists thousands of benchmark scores
            top = _SCORES.sub("", top)
        return documents.parse_yaml(top) or {}
    first = next((line for line in text.splitlines() if line.strip() and line[0] != "#"), "")
    is_yaml = re.match(r"[a-z][\w-]*:(\s|$)", first)
    if not is_yaml and _MARKDOWN.search(text):
        if re.search(r"^---\n(?:.+\n){0,200}?base_model:", text, re.MULTILINE):
            raise Refused("The card's YAML must come first. Remove what is above its first ---.")
        return {}
    found = documents.parse_yaml(text) if is_yaml else None
    if not isinstance(found, dict) or not _CARD_KEYS & found.keys():
        raise Refused(NEITHER)
    return found


def read(card: Any, name: str) -> Findings:
    if not isinstance(card, dict):
        raise Refused("The top of the card must hold YAML fields, such as base_model.")
    if not name:
        message = "A model card does not name its model. Give the name (--name provider/name)."
        raise Refused(message, field="name")
    given = card.get("base_model") or []
    bases = [base for base in (given if isinstance(given, list) else [given]) if base]
    if not all(isinstance(base, str) for base in bases):
        raise Refused("The card's base_model must be a model's id, or a list of ids.")
    findings = Findings(models=[name])
    listed = [part.strip() for base in bases for part in base.split(",") if part.strip()]
    named = {base: findings.identify(base, child=name) for base in listed}
    relation = _relation(card, name, len({found.lower() for found in named.values() if found}))
    for base, found in named.items():
        if found and ("/" in base or found.lower() != name.lower()):  # its own old id is no cycle
            findings.derive(name, found, relation)
        else:
            findings.leave_out(base)
    if not bases:
        findings.warnings.append("The card names no base_model.")
    return findings


def _relation(card: dict[str, Any], name: str, parents: int) -> str:
    """Say how a model derives from its parents: as its card says, or else by its tags and name."""
    if card.get("base_model_relation"):
        return relation_named(card["base_model_relation"])
    tags = card["tags"] if isinstance(card.get("tags"), list) else []
    if card.get("library_name") in ("peft", "adapter-transformers") or "lora" in tags:
        return Relation.ADAPTER
    if card.get("quantized_by") or _QUANTISED.search(name.partition("/")[2]):
        return Relation.QUANTISED
    return Relation.MERGE if parents > 1 else Relation.FINETUNE
