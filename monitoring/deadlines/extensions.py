"""What legal clocks add: filings that are owed, mail, and a hold on the reports until filed."""

from collections.abc import Iterator

from core.actors import Actor
from core.erasure import HoldSource, Quoting
from core.models import Organisation
from core.organisations.notices import Notice
from monitoring.deadlines import selectors
from monitoring.deadlines.events import (
    CLOCK_FILED,
    CLOCK_FILING_WITHDRAWN,
    SERIOUS_RESTATED,
    SERIOUS_WITHDRAWN,
)
from monitoring.models.deadlines import Clock, FilingCorrection, SeriousMark
from supplychain.duties.selectors import Owed, OwedSource


def _owed(viewer: Actor, organisation: Organisation) -> Iterator[Owed]:
    for item in selectors.owed(viewer).filter(mark__organisation=organisation):
        deployment = item.mark.incident.deployment
        yield Owed(f"Report under {item}", item.get_absolute_url(), deployment, item.due_at)


OWED = OwedSource(_owed)
NOTICES = [
    Notice(
        "serious_incident",
        "An incident that is marked as serious for you",
        "monitoring/deadlines/mail/serious_incident.txt",
    ),
    Notice(
        "legal_clock",
        "A legal clock that is running out, or has",
        "monitoring/deadlines/mail/legal_clock.txt",
    ),
]
HOLD = HoldSource(
    selectors.unfiled_marks,
    ended_by=[CLOCK_FILED, CLOCK_FILING_WITHDRAWN, SERIOUS_WITHDRAWN, SERIOUS_RESTATED],
)
QUOTING = [
    Quoting(SeriousMark, ["withdrawal_reason"], deployment="incident__deployment"),
    Quoting(Clock, ["stop_reason", "reference"], deployment="mark__incident__deployment"),
    Quoting(
        FilingCorrection, ["reason", "reference"], deployment="clock__mark__incident__deployment"
    ),
]
