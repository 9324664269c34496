"""Panels: how a topic shows itself on a page that knows nothing of it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.core.checks import Error
from django.template import engines

from core.actors import Actor
from core.extensions import members

Context = Callable[[Actor, Any], dict[str, Any] | None]


@dataclass(frozen=True)
class Panel:
    slots: list[str]
    template: str
    order: int
    context: Context


def panel(slot: str | list[str], template: str, *, order: int = 50) -> Callable[[Context], Panel]:
    """Declare, in a topic's `panels.py`, a template to render at `{% slot "name" record %}`.

    The function takes the viewer and the record, and gives the template's context, or None to
    show nothing. That the viewer may open the page does not mean that they may see the panel.
    """
    slots = [slot] if isinstance(slot, str) else slot
    return lambda context: Panel(slots, template, order, context)


def in_slot(name: str) -> list[Panel]:
    found = (item for item in members(Panel) if name in item.slots)
    return sorted(found, key=lambda item: (item.order, item.template))


def check(**kwargs: Any) -> Iterator[Error]:
    """Find panels that no page shows, and slots that no panel fills."""
    slots = {
        name: path
        for folder in engines["django"].dirs
        for path in Path(folder).rglob("*.html")
        for name in re.findall(r"""{%\s*slot\s+["'](.+?)["']""", path.read_text(encoding="utf-8"))
    }
    filled = {name: item.template for item in members(Panel) for name in item.slots}
    for name in filled.keys() - slots.keys():
        yield Error(f"No template has the slot “{name}”.", obj=filled[name], id="core.E003")
    for name in slots.keys() - filled.keys():
        yield Error(f"No panel fills the slot “{name}”.", obj=slots[name], id="core.E004")
