"""Reads the invented complaints that calibrate grouping for an encoder."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Background:
    """The lists of background.toml, which describes each."""

    problems: list[list[str]]
    asides: list[str]
    subjects: list[str]
    mishaps: dict[str, list[str]]

    @property
    def complaints(self) -> list[str]:
        return [wording for problem in self.problems for wording in problem]


@cache
def background() -> Background:
    source = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return Background(**tomllib.loads(source))
