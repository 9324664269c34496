"""Researchers' API keys, which belong to no organisation."""

from analytics.researchers import selectors
from core.actors import AccessSource

KEYS = AccessSource(actor_for_key=selectors.actor_for_key)
