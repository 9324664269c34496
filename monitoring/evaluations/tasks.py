"""What evaluations register at start-up."""

from typing import Any

from core import erasure
from incidents.selectors import timeline
from monitoring.evaluations import grid
from monitoring.models.evaluations import Evaluation, Protocol, Retest
from supplychain.duties.selectors import owed_sources


def _retested(data: dict[str, Any]) -> str:
    outcome, weight = Retest.Outcome(data["outcome"]), Retest.Weight(data["weight"])
    return f"Recorded a retest. {outcome.label}. {weight.label}."


timeline.sentences["incident.retested"] = _retested
owed_sources.append(grid.owed)
erasure.may_quote(Evaluation, "title", "summary", "retraction")
erasure.may_quote(Protocol, "title", "plan")
