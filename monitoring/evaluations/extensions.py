"""The evaluations that an organisation owes, and their text that may quote a report."""

from core.accounts.selectors import triagers
from core.erasure import Page, Quoting
from core.models import Organisation
from monitoring.evaluations import grid
from monitoring.evaluations.authors import owner_id
from monitoring.models.evaluations import Evaluation, Protocol, Standing
from supplychain.duties.selectors import OwedSource


def _page(item: Evaluation | Protocol) -> Page | None:
    if not item.is_public:
        return None
    if item.standing == Standing.OWNER:
        owner = Organisation.objects.get(pk=owner_id(item.scope))
        return Page(item.get_absolute_url(), triagers(owner))
    return Page(item.get_absolute_url(), [item.author] if item.author else [])


OWED = OwedSource(grid.owed)
QUOTING = [
    Quoting(Evaluation, ["title", "summary", "retraction"], page=_page),
    Quoting(Protocol, ["title", "plan"], page=_page),
]
