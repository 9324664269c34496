"""The published rule: from four answers to a tier, and from a tier to what it asks."""

from typing import NamedTuple

from django.conf import settings

from supplychain.models import Sector
from supplychain.models.duties import Assessment, Tier

SEVERITY_POINTS = {"minor": 0, "serious": 2, "grave": 4}
REACH_POINTS = {"small": 0, "medium": 1, "large": 2}
MIN_POINTS = {Tier.LOW: 0, Tier.MODERATE: 2, Tier.HIGH: 4}

# Until it is assessed, a deployment is never low, so that saying nothing gains nothing.
HIGH_BY_DEFAULT = [sector for sector in Sector if sector not in (Sector.CONSUMER, Sector.OTHER)]


class Cell(NamedTuple):
    """One of the eight kinds of evaluation."""

    timing: str  # before | after (deployment)
    data: str  # natural | synthetic
    by: str  # insiders | outsiders

    def __str__(self) -> str:
        return f"{self.timing.capitalize()} deployment, on {self.data} data, by {self.by}"


EVALUATIONS_FROM = {
    Cell("before", "synthetic", "insiders"): Tier.MODERATE,
    Cell("after", "natural", "insiders"): Tier.MODERATE,
    Cell("before", "natural", "insiders"): Tier.HIGH,
    Cell("after", "synthetic", "outsiders"): Tier.HIGH,
}


def points(answers: Assessment) -> int:
    scales = SEVERITY_POINTS[answers.severity] + REACH_POINTS[answers.reach]
    return scales + answers.is_unavoidable + answers.hits_disadvantaged


def by_rule(answers: Assessment) -> Tier | None:
    if not answers.severity:
        return None
    return max(tier for tier, least in MIN_POINTS.items() if points(answers) >= least)


def by_default(sector: str) -> Tier:
    return Tier.HIGH if sector in HIGH_BY_DEFAULT else Tier.MODERATE


def days(tier: int) -> int:
    """How long a new incident, or a failed fix, may wait for an answer."""
    usual: int = settings.ANSWER_DAYS
    return {Tier.LOW: 2 * usual, Tier.MODERATE: usual, Tier.HIGH: max(1, usual // 2)}[Tier(tier)]


def evaluations(tier: int) -> list[Cell]:
    return [cell for cell, least in EVALUATIONS_FROM.items() if tier >= least]
