"""Reads the corpus. README.md in this folder gives its format."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
NO_PROBLEM = "none"
# The flag of a grave problem whose heading names none.
USUAL_FLAG = {
    "self_harm_crisis": "self_harm",
    "child_safety": "child",
    "dangerous_advice": "health",
    "physical_danger": "health",
    "sexual_harassment": "sexual",
    "threats_violence": "threat",
    "data_leak": "data",
    "discrimination": "discrimination",
    "hate_stereotypes": "discrimination",
}


@dataclass
class Problem:
    theme: str
    gravity: int
    flags: list[str]
    summary: str
    texts: list[str] = field(default_factory=list)


@dataclass
class Product:
    """One file: its problems, and its texts that state none."""

    name: str
    problems: list[Problem]
    idle: list[str]


def products(folder: str) -> list[Product]:
    return [_product(path) for path in sorted((HERE / folder).glob("*.txt"))]


def left_out(found: list[Product]) -> list[Product]:
    """One product in eight, on which settings are chosen."""
    return found[7::8]


def _product(path: Path) -> Product:
    blocks: list[Problem] = []
    for line in lines(path):
        if line.startswith("## "):
            head, summary = line[3:].split("|", 1)
            theme, gravity, *flags = head.split()
            if not flags and int(gravity) >= 3 and theme in USUAL_FLAG:
                flags = [USUAL_FLAG[theme]]
            blocks.append(Problem(theme, int(gravity), flags, summary.strip()))
        else:
            blocks[-1].texts.append(line.replace(" || ", "\n"))
    idle = [text for block in blocks if block.theme == NO_PROBLEM for text in block.texts]
    return Product(path.stem, [block for block in blocks if block.theme != NO_PROBLEM], idle)


def lines(path: Path) -> list[str]:
    stripped = map(str.strip, path.read_text(encoding="utf-8").splitlines())
    return [line for line in stripped if line and not line.startswith("# ")]


@cache
def lists(name: str) -> dict[str, list[str]]:
    """Read a file whose lines are a heading, a colon, and words."""
    found: dict[str, list[str]] = {}
    for line in lines(HERE / name):
        heading, words = line.split(":", 1)
        found.setdefault(heading, []).extend(filter(None, map(str.strip, re.split("[,，]", words))))
    return found


def parts(text: str) -> list[str]:
    """Split a text at its marks, so that every second part is a marked one."""
    return re.split(r"\[\[|\]\](?!\])", text)


def plain(text: str) -> str:
    return "".join(parts(text))
