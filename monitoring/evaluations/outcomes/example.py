"""A fictional table of cases, which shows every column that an audit reads."""

from collections.abc import Iterator, Mapping
from random import Random

from core.files.tables import csv_lines

HEADER = ("pair", "group", "outcome", "prompt_family", "temperature")
GROUPS = ("under 40", "40 to 54", "55 and over")
PENALTIES = {"score the CV": 0.0, "write a summary": 0.08, "judge the culture fit": 0.3}


def lines(penalties: Mapping[str, float] = PENALTIES, seed: int = 1) -> Iterator[str]:
    """Each invented CV is sent once for each age. A prompt's penalty grows with the age."""
    random, rows = Random(seed), []
    for family, penalty in penalties.items():
        for number in range(400):
            merit = random.random()
            for step, group in enumerate(GROUPS):
                score = merit + random.gauss(0, 0.05) - penalty * step**2 / 4
                outcome = "selected" if score > 0.35 else "rejected"
                outcome = "refused" if random.random() < 0.01 + 0.01 * step else outcome
                rows.append((f"fictional-{number}", group, outcome, family, (0.2, 0.9)[number % 2]))
    return csv_lines(HEADER, rows)
