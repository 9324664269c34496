"""What evaluations register at start-up."""

from typing import Any

from core import erasure
from core.accounts.selectors import triagers
from core.models import Organisation
from incidents.triage import timeline
from monitoring.evaluations import grid
from monitoring.evaluations.authors import owner_id
from monitoring.models.evaluations import Evaluation, Protocol, Retest, Standing
from supplychain.duties.selectors import owed_sources


def _retested(data: dict[str, Any]) -> str:
    outcome, weight = Retest.Outcome(data["outcome"]), Retest.Weight(data["weight"])
    return f"Recorded a retest. {outcome.label}. {weight.label}."


def _page(item: Evaluation | Protocol) -> erasure.Page | None:
    if not item.is_public:
        return None
    if item.standing == Standing.OWNER:
        owner = Organisation.objects.get(pk=owner_id(item.scope))
        return erasure.Page(item.get_absolute_url(), triagers(owner))
    return erasure.Page(item.get_absolute_url(), [item.author] if item.author else [])


timeline.sentences["incident.retested"] = _retested
owed_sources.append(grid.owed)
erasure.may_quote(Evaluation, "title", "summary", "retraction", page=_page)
erasure.may_quote(Protocol, "title", "plan", page=_page)
