"""The events of serious incidents and legal clocks."""

from core.log.kinds import Data, EventKind, Wording
from core.models import Organisation
from monitoring.models.deadlines import Clock


def _naming_party(sentence: str) -> Wording:
    """Wording in which {party} is the organisation that must file, and {clock} its legal clock."""

    def fill(data: Data) -> str:
        party = Organisation.objects.get(pk=data["organisation"])
        item = Clock.objects.filter(pk=data.get("clock", 0)).first()
        was_late = " It had been recorded as late." if data.get("was_late") else ""
        return sentence.format(party=party, clock=item) + was_late

    return fill


CLOCK_FILED = EventKind(
    "clock.filed", _naming_party("Recorded that {party} filed under {clock}."), inside_only=True
)
CLOCK_FILING_CORRECTED = EventKind(
    "clock.filing_corrected",
    _naming_party("Corrected the filing of {party} under {clock}."),
    inside_only=True,
)
CLOCK_FILING_WITHDRAWN = EventKind(
    "clock.filing_withdrawn",
    _naming_party("Withdrew the filing of {party} under {clock}."),
    inside_only=True,
)
CLOCK_MISSED = EventKind(
    "clock.missed",
    _naming_party("{party} missed the deadline under {clock}."),
    inside_only=True,
    webhook=True,
)
CLOCK_REMINDED = EventKind(
    "clock.reminded",
    _naming_party("Reminded {party} to file under {clock}."),
    inside_only=True,
    webhook=True,
)

RULE_EDITED = EventKind("rule.edited")

SERIOUS_MARKED = EventKind(
    "serious.marked",
    _naming_party("Marked it as serious for {party}, which starts its legal clocks."),
    inside_only=True,
)
SERIOUS_RESOLVED = EventKind(
    "serious.resolved", _naming_party("Recorded that {party} has resolved it."), inside_only=True
)
SERIOUS_RESTATED = EventKind(
    "serious.restated",
    _naming_party("Corrected the facts behind the legal clocks of {party}."),
    inside_only=True,
)
SERIOUS_TOLD = EventKind(
    "serious.told",
    _naming_party("Told {party} that it is serious, which starts its legal clocks."),
    inside_only=True,
)
SERIOUS_UNRESOLVED = EventKind(
    "serious.unresolved",
    _naming_party("Recorded that {party} has not resolved it after all."),
    inside_only=True,
)
SERIOUS_WITHDRAWN = EventKind(
    "serious.withdrawn",
    _naming_party("Withdrew “serious” for {party}, and stopped its legal clocks."),
    inside_only=True,
)
