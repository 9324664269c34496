"""A measured figure beside its mark."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Result:
    what: str
    value: float
    detail: str
    least: float = -inf
    most: float = inf

    @property
    def holds(self) -> bool:
        return self.least <= self.value <= self.most

    def __str__(self) -> str:
        mark = f">= {self.least:g}" if self.least > -inf else f"<= {self.most:g}"
        verdict = "holds" if self.holds else "MISSED"
        if (self.least, self.most) == (-inf, inf):
            mark = verdict = ""
        return f"{self.what:<46}{self.value:7.3f}  {mark:<10}{verdict:<8}{self.detail}"
