"""The extension points: how a topic adds to code that may not import it.

Each point is a class. To add a member, make an instance and give it a name (alone, or in a list) at
the top level of a topic's `events.py`, `tasks.py`, `panels.py` or `extensions.py`. That registers
nothing: `CoreConfig.ready` calls `connect`, which finds those modules and collects what they hold.
"""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from django.apps import apps
from django.conf import settings
from django.core.checks import Error
from django.utils.module_loading import import_string

POINTS = (
    "core.log.kinds.EventKind",  # something that the log records, its wording and who may see it
    "core.jobs.queue.JobKind",  # work done in the background: on request, on events or on schedule
    "core.web.panels.Panel",  # a part of another topic's page
    "core.imports.importers.Importer",  # a kind of file that the upload page takes
    "core.organisations.notices.Notice",  # a kind of mail to teams, which a person can switch off
    "core.actors.AccessSource",  # access that comes from no membership: audit grants, research keys
    "core.erasure.Quoting",  # text that may repeat a report, so that erasure must search it
    "core.erasure.HoldSource",  # records that keep an incident's reports from being erased
    "supplychain.duties.selectors.OwedSource",  # entries in an organisation's list of things to do
    "incidents.assessment.downgrades.Reversal",  # undoes a downgrade, on the operator's ruling
)
MODULES = ("events", "tasks", "panels", "extensions")
DECORATORS = ("job", "panel")  # which make members too

Member = TypeVar("Member")

_members: dict[type, list[Any]] = {}


def members(point: type[Member]) -> list[Member]:
    """All that is declared for a point. Before `connect` this raises, and never gives too few."""
    return _members[point]


class ByName(Mapping[str, Member]):
    """A read-only view of a point's members by `name`, which a module can hold before `connect`."""

    def __init__(self, point: type[Member]) -> None:
        self.point = point

    @cached_property
    def _found(self) -> dict[str, Member]:
        return {attrgetter("name")(item): item for item in members(self.point)}

    def __getitem__(self, name: str) -> Member:
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)


def connect() -> None:
    """Import every topic's conventional modules, and collect their declarations."""
    points = tuple(import_string(path) for path in POINTS)
    modules = [name for name, path in _sources() if path.stem in MODULES]
    found = {id(item): item for name in modules for _, item in _declared(name, points)}
    for point in points:
        _members[point] = [item for item in found.values() if isinstance(item, point)]


def check(**kwargs: Any) -> Iterator[Error]:
    """Find declarations that `connect` missed, and names that are declared twice."""
    hint = f"Give it a name at the top level of a module called {' or '.join(MODULES)}."
    for module, path in _sources():
        for place in dict.fromkeys(_unconnected(module, path.read_text(encoding="utf-8"))):
            yield Error(f"{place} is declared, but not connected.", hint, module, "core.E001")
    for point, declared in _members.items():
        names = [item if isinstance(item, str) else getattr(item, "name", "") for item in declared]
        for name, count in Counter(filter(None, names)).items():
            if count > 1:
                yield Error(f"The {point.__name__} “{name}” is declared twice.", id="core.E002")


def _unconnected(module: str, source: str) -> Iterator[str]:
    """Name a module's declarations that `connect` did not collect.

    Reads the source too, since a module that nothing imports would otherwise go unseen.
    """
    makers = [*(point.__name__ for point in _members), *DECORATORS]
    declares = any(f"{name}(" in source and re.search(rf"\b{name}\(", source) for name in makers)
    if declares or module in sys.modules:
        for name, item in _declared(module, tuple(_members)):
            if not any(item is member for member in chain(*_members.values())):
                yield name
    for node in ast.walk(ast.parse(source)) if declares else ():
        if isinstance(node, ast.Expr) and ast.unparse(node).split("(")[0].split(".")[-1] in makers:
            yield f"Line {node.lineno}"  # it makes a member, and gives it no name


def _sources() -> Iterator[tuple[str, Path]]:
    """The name and file of each of the project's modules."""
    for label in settings.PROJECT_APPS:
        root = Path(apps.get_app_config(label).path)
        for path in sorted(root.rglob("*.py")):
            name = ".".join(path.relative_to(root.parent).with_suffix("").parts)
            yield name.removesuffix(".__init__"), path


def _declared(module: str, points: tuple[type, ...]) -> Iterator[tuple[str, Any]]:
    for name, value in list(vars(import_module(module)).items()):
        # By `type`, since `isinstance` would evaluate Django's lazy objects.
        for item in value if type(value) in (list, tuple) else [value]:
            if issubclass(type(item), points):
                yield name, item
