"""The job that watches legal clocks, and how they show in other topics."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from core import erasure
from core.actors import Actor
from core.jobs.queue import job, subscribe
from core.models import Organisation
from incidents.retention.tasks import erase_requested
from incidents.triage import timeline
from monitoring.deadlines import reminders, selectors
from monitoring.models.deadlines import Clock, FilingCorrection, SeriousMark
from supplychain.duties.selectors import Owed, owed_sources


@job("watch_clocks", every=timedelta(minutes=5))
def watch_clocks(key: str) -> None:
    reminders.watch()


def _owed(viewer: Actor, organisation: Organisation) -> Iterator[Owed]:
    for item in selectors.owed(viewer).filter(mark__organisation=organisation):
        deployment = item.mark.incident.deployment
        yield Owed(f"Report under {item}", item.get_absolute_url(), deployment, item.due_at)


def _tell(kind: str, sentence: str) -> None:
    def fill(data: dict[str, Any]) -> str:
        party = Organisation.objects.get(pk=data["organisation"])
        item = Clock.objects.filter(pk=data.get("clock", 0)).first()
        was_late = " It had been recorded as late." if data.get("was_late") else ""
        return sentence.format(party=party, clock=item) + was_late

    timeline.sentences[kind] = fill
    timeline.inside_only.add(kind)


_tell("serious.marked", "Marked it as serious for {party}, which starts its legal clocks.")
_tell("serious.told", "Told {party} that it is serious, which starts its legal clocks.")
_tell("serious.restated", "Corrected the facts behind the legal clocks of {party}.")
_tell("serious.resolved", "Recorded that {party} has resolved it.")
_tell("serious.unresolved", "Recorded that {party} has not resolved it after all.")
_tell("serious.withdrawn", "Withdrew “serious” for {party}, and stopped its legal clocks.")
_tell("clock.filed", "Recorded that {party} filed under {clock}.")
_tell("clock.filing_corrected", "Corrected the filing of {party} under {clock}.")
_tell("clock.filing_withdrawn", "Withdrew the filing of {party} under {clock}.")
_tell("clock.reminded", "Reminded {party} to file under {clock}.")
_tell("clock.missed", "{party} missed the deadline under {clock}.")

owed_sources.append(_owed)
erasure.holds.append(selectors.unfiled_marks)
erasure.may_quote(SeriousMark, "withdrawal_reason", deployment="incident__deployment")
erasure.may_quote(Clock, "stop_reason", "reference", deployment="mark__incident__deployment")
erasure.may_quote(
    FilingCorrection, "reason", "reference", deployment="clock__mark__incident__deployment"
)
for ending in ("clock.filed", "clock.filing_withdrawn", "serious.withdrawn", "serious.restated"):
    subscribe(ending, erase_requested, lambda event: "")
