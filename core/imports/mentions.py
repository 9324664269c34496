"""Organisations that are here only because an imported file names them. They may be thousands."""

from collections.abc import Callable, Iterable

sources: list[Callable[[], Iterable[int]]] = []
"""Higher apps add here the ids of those that their imports made, and nothing else has touched."""


def merely_named() -> set[int]:
    return {pk for source in sources for pk in source()}
