"""How a topic shows itself on a page that knows nothing of it."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from core.actors import Actor

Context = Callable[[Actor, Any], dict[str, Any] | None]

slots: dict[str, list[tuple[int, str, Context]]] = defaultdict(list)


def panel(slot: str, template: str, *, order: int = 50) -> Callable[[Context], Context]:
    """Render a template at each `{% slot "name" record %}`.

    The function takes the viewer and the record, and gives the template's context, or None to
    show nothing. That the viewer may open the page does not mean that they may see the panel.
    """

    def register(context: Context) -> Context:
        slots[slot].append((order, template, context))
        slots[slot].sort(key=lambda item: item[:2])
        return context

    return register
