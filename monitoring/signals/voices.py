"""Which reports a signal counts, and on which days the site was listening for them."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.db.models import Min, QuerySet

from core import clock
from core.models import Entry
from incidents.models import Report
from monitoring.engine.fix import DELAY
from supplychain.models import Deployment

Channel = Report.Channel
FRESH = timedelta(days=DELAY)


class Voice(NamedTuple):
    """A text, by the first report that had it."""

    pk: int
    voice: str
    channel: str
    received_at: datetime
    occurred_on: date | None
    domain: int | None
    deployment_id: int
    release_id: int | None
    incident_id: int | None

    @property
    def filed_on(self) -> date:
        return self.received_at.date()

    @property
    def harmed_on(self) -> date:
        return min(self.occurred_on or date.max, self.filed_on)

    @property
    def day(self) -> date:
        """When it was reported. An import brings several days' reports at once."""
        return self.harmed_on if self.channel == Channel.IMPORTED else self.filed_on

    @property
    def is_fresh(self) -> bool:
        """Filed within a week of the harm. An undated import could be of any age."""
        is_dated = self.occurred_on is not None or self.channel != Channel.IMPORTED
        return is_dated and self.filed_on - self.harmed_on <= FRESH


def heard(reports: QuerySet[Report]) -> list[Voice]:
    """These reports without copies, quarantined or erased ones, and what is only history.

    History is an old report that the deployer relays or imports, and all of a day's imports if
    most of them are old: the last week of an archive is no news either.
    """
    admitted = reports.filter(erased_at=None).exclude(status=Report.Status.QUARANTINED)
    rows = [Voice(*row) for row in admitted.order_by("pk").values_list(*Voice._fields).iterator()]
    lead: Counter[tuple[int, date]] = Counter()  # of fresh imports over old ones
    for row in rows:
        if row.channel == Channel.IMPORTED:
            lead[row.deployment_id, row.filed_on] += 1 if row.is_fresh else -1
    first: dict[str, Voice] = {}
    for row in rows:
        is_archive = row.channel == Channel.IMPORTED and lead[row.deployment_id, row.filed_on] <= 0
        if row.channel == Channel.FIRST_HAND or (row.is_fresh and not is_archive):
            first.setdefault(row.voice, row)
    return list(first.values())


def listed_on(deployment: Deployment) -> date:
    """Since when anyone could report on it here."""
    entries = Entry.objects.filter(model=deployment._meta.label_lower, record_id=deployment.pk)
    return (entries.aggregate(at=Min("event__recorded_at"))["at"] or clock.now()).date()


def days_from(start: date, count: int) -> list[date]:
    return [start + timedelta(days=n) for n in range(count)]


def monitored(deployment: Deployment, channel: str, voices: Iterable[Voice]) -> set[date]:
    """The days on which no report by this channel means that there was none.

    Each channel has its own, since opening one is no surge. `voices` are the deployment's.
    """
    filed = {voice.filed_on for voice in voices if voice.channel == channel}
    if channel == Channel.FIRST_HAND:
        filed.add(listed_on(deployment))
    if not filed:
        return set()
    since = set(days_from(min(filed), (clock.today() - min(filed)).days + 1))
    if channel == Channel.IMPORTED:
        return since & {day for last in filed for day in days_from(last - FRESH, DELAY + 1)}
    return since
