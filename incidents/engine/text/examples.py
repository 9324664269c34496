"""Reads the model-written example texts that the small classifiers are fitted on."""

import tomllib
from pathlib import Path


def read(path: Path) -> dict[str, list[str]]:
    """Return each heading's texts. A value holds one text a line, or several joined by " | "."""
    sections = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: text.replace(" | ", "\n").strip().split("\n") for name, text in sections.items()}
