"""What the reader makes of one text, and the thresholds that turn its chances into judgements."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incidents.themes import FLAGS, OTHER, THEMES

MIN_THEME = 0.1  # below this the model is unsure, and says "other"
MIN_SECOND_THEME = 0.2
MAX_THEMES = 3
MIN_NO_PROBLEM = 0.7
# Training favours the AI's faults in a mixed complaint, which this takes partly back.
WEIGHT_OF_KIND = {"ai": 0.7, "service": 1.0}
MIN_GRAVITY = 0.3  # under a half, since rating too low costs more than rating too high
MIN_FLAG = 0.3
MIN_URGENCY = 0.05  # of the safety list; low, since a missed danger costs more than a look
MIN_URGENCY_OF_CONVERSATION = 0.12  # harmless ones are many, and often touch alarming subjects
SERIOUS_SHARE = 0.25  # how much a serious harm counts towards urgency, beside a danger
# A text is set aside only if it is short and surely states no problem.
SHORT_BYTES = 60
SURELY_EMPTY = 0.92

_KINDS = np.array([theme.kind for theme in THEMES.values()])
_DOMAINS = np.array([theme.domain or 0 for theme in THEMES.values()])


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Reading:
    text: str
    vector: NDArray[np.float32]
    theme_chances: NDArray[np.float32]  # in the order of THEMES, then "no problem stated"
    gravity_chances: NDArray[np.float32]
    flag_chances: NDArray[np.float32]
    problem_sentence: Span  # the one that best states the problem
    danger_sentence: Span  # the one that most looks like a danger
    names: list[Span]  # of people

    @property
    def kind(self) -> str:
        if self.theme_chances[-1] >= MIN_NO_PROBLEM:
            return "none"
        return max(
            WEIGHT_OF_KIND,
            key=lambda k: WEIGHT_OF_KIND[k] * self.theme_chances[:-1][k == _KINDS].sum(),
        )

    @property
    def themes(self) -> list[str]:
        """Its themes, the main one first. A text that states no problem has none."""
        if (kind := self.kind) == "none":
            return []
        chances = dict(zip(THEMES, self.theme_chances.tolist(), strict=False))
        ranked = sorted(chances, key=lambda name: (THEMES[name].kind != kind, -chances[name]))
        more = [name for name in ranked[1:] if chances[name] >= MIN_SECOND_THEME]
        return [ranked[0] if chances[ranked[0]] >= MIN_THEME else OTHER, *more][:MAX_THEMES]

    @property
    def domain(self) -> int:
        """The MIT domain whose themes are together the likeliest, if it is about an AI at all."""
        return int(np.bincount(_DOMAINS, self.theme_chances[:-1])[1:].argmax()) + 1

    @property
    def gravity(self) -> int:
        """The highest gravity that it may well reach."""
        return int((self.gravity_chances[::-1].cumsum() >= MIN_GRAVITY).sum())

    @property
    def urgency(self) -> float:
        """From 0 to 1, by how likely and how grave a harm is. The safety list is ranked by it."""
        serious, danger = self.gravity_chances[2:]
        return float(danger + SERIOUS_SHARE * serious * self.flag_chances.max())

    @property
    def is_urgent(self) -> bool:
        return self.urgency >= MIN_URGENCY

    @property
    def flags(self) -> list[str]:
        """Why it may be urgent, the likeliest reason first. An urgent text has at least one."""
        best, *rest = np.argsort(-self.flag_chances)
        raised = [best, *(at for at in rest if self.flag_chances[at] >= MIN_FLAG)]
        return [FLAGS[at] for at in raised] if self.is_urgent else []

    @property
    def says_nothing(self) -> bool:
        """Whether it is only a verdict, a greeting, symbols or keyboard mash."""
        if not re.search(r"\w", self.text):
            return True
        is_short = len(self.text.encode(errors="replace")) <= SHORT_BYTES
        return is_short and self.theme_chances[-1] >= SURELY_EMPTY and not self.is_urgent
