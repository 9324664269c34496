"""Matching the name by which an API calls a model with its name in the registry."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from core.accounts.names import name_key

# What gateways put before a model's name, in place of its provider.
_ROUTES = frozenset(
    {"models", "azure", "bedrock", "vertexai", "gemini", "ollama", "openai", "groq", "deployments"}
)
_BEDROCK = re.compile(r"^(?:(?:us|eu|apac|global)\.)?([a-z]+)\.(?=[a-z])")
_SNAPSHOT = re.compile(r"(?:-(?:\d{4}-\d\d-\d\d|\d{8}|\d{4}|00\d|latest))?(?:-v\d+-0)?$")


def _parts(name: str) -> tuple[str, str]:
    *path, own = _BEDROCK.sub(r"\1/", name.strip().casefold()).split("/")
    return name_key(path[-1]) if path else "", re.sub(r"[\W_]+", "-", own)


def stem(name: str) -> str:
    """The first word of the model's own name, by which to shortlist the registry."""
    return _parts(name)[1].partition("-")[0]


def models_meant(said: str, names: Mapping[int, str]) -> set[int]:
    """The ids of those meant: "gpt-4o-2024-08-06" is openai/gpt-4o, but no gpt-4o-mini."""
    provider, own = _parts(said)
    listed = {pk: _parts(name) for pk, name in names.items()}
    theirs = {pk: name for pk, (by, name) in listed.items() if _is_same_provider(provider, by)}
    if not theirs and provider in _ROUTES:
        theirs = {pk: name for pk, (_, name) in listed.items()}
    return {pk for pk, name in theirs.items() if name == own} or {
        pk for pk, name in theirs.items() if name == _undated(own) or _undated(name) == own
    }


def _is_same_provider(said: str, listed: str) -> bool:
    return said.startswith(listed) or listed.startswith(said)


def _undated(name: str) -> str:
    return _SNAPSHOT.sub("", name, count=1)


HUB_ID = r"(\w[\w.-]*/\w[\w.-]*)"


_HUB_PAGE = re.compile(
    r"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/(?:api/models/|models/)?"
    rf"(?!(?:datasets|spaces|papers|docs|blog|collections|organizations)/){HUB_ID}(?:[/?#].*)?",
    re.IGNORECASE,
)


_HUB_PACKAGE = re.compile(rf"pkg:/*huggingface/{HUB_ID}(?:[@?#].*)?", re.IGNORECASE)


def hub_id(address: str) -> str | None:
    """The model that a Hugging Face page or package address names."""
    address = unquote(address.strip())
    found = _HUB_PAGE.fullmatch(address) or _HUB_PACKAGE.fullmatch(address)
    return found[1].removesuffix(".git") if found else None
