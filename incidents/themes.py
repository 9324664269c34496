"""The vocabulary that all products share: themes, their kinds, and the flags of urgency."""

import csv
from dataclasses import dataclass
from pathlib import Path

OTHER = "other"  # the theme of a problem that fits none, or of which the model is unsure
FLAGS = ("self_harm", "child", "health", "sexual", "threat", "data", "discrimination")


@dataclass(frozen=True)
class Theme:
    """A kind of problem, with the same id on every product and site."""

    id: str
    kind: str  # "ai" or "service"
    domain: int | None  # of the MIT AI Risk Repository; the service's problems have none
    title: str
    definition: str


def _read() -> dict[str, Theme]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return {
        name: Theme(name, kind, int(domain) if domain else None, title, definition)
        for name, kind, domain, title, definition in rows
    }


THEMES = _read()
