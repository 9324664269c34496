"""Which reports a signal counts, and on which days the site was listening for them."""

from datetime import date, timedelta
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Case, Count, Exists, F, Func, Min, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Cast, Coalesce, Concat, Least

from core import clock
from core.models import Entry
from incidents.models import Report
from monitoring.engine.fix import DELAY
from supplychain.models import Deployment

Channel = Report.Channel


class _FiledOn(Func):
    """SQL for the day on which a report was filed, less a number of days.

    So many days before a report was filed. On SQLite, `TruncDate` calls Python for each row.
    """

    template = "(DATE(%(expressions)s) - %(less)d)"

    def __init__(self, less: int = 0) -> None:
        super().__init__("received_at", less=less, output_field=models.DateField())

    def as_sqlite(self, compiler: Any, connection: Any, **more: Any) -> Any:
        return self.as_sql(compiler, connection, template="DATE(%(expressions)s, '-%(less)d days')")


FILED_ON = _FiledOn()
HARMED_ON = Least(Coalesce("occurred_on", FILED_ON), FILED_ON)
_IMPORTED = Q(channel=Channel.IMPORTED)
# When it was reported. An import brings several days' reports at once.
REPORTED_ON = Case(When(_IMPORTED, then=HARMED_ON), default=FILED_ON)
# Filed within a week of the harm. An undated import could be of any age.
FRESH = Q(occurred_on__gte=_FiledOn(less=DELAY)) | (Q(occurred_on=None) & ~_IMPORTED)

_ADMITTED = Q(erased_at=None) & ~Q(status=Report.Status.QUARANTINED)
_NEWS = _ADMITTED & (Q(channel=Channel.FIRST_HAND) | FRESH)
_DAYS_IMPORTS = Concat(
    Cast("deployment", models.TextField()),
    Value(" "),
    Cast(FILED_ON, models.TextField()),
    output_field=models.TextField(),
)


def _imports(reports: QuerySet[Report]) -> QuerySet[Report, Any]:
    """List each deployment's days with imports of recent reports.

    `lead` is how many more recent reports than old ones were imported that day.
    """
    days = reports.filter(_ADMITTED, _IMPORTED).values("deployment", day=FILED_ON)
    counted = days.annotate(fresh=Count("pk", filter=FRESH)).filter(fresh__gt=0)
    return counted.annotate(lead=2 * F("fresh") - Count("pk"))


def _news(reports: QuerySet[Report], imports: list[dict[str, Any]]) -> QuerySet[Report]:
    """Keep the reports that a signal may count.

    Without quarantined or erased reports, and what is only history.

    History is an old report that the deployer relays or imports, and all of a day's imports if most
    of them are old: the last week of an archive is no news either.
    """
    archives = [f"{row['deployment']} {row['day']}" for row in imports if row["lead"] <= 0]
    found = reports.filter(_NEWS).alias(imports=_DAYS_IMPORTS)
    return found.exclude(_IMPORTED & Q(imports__in=archives))


def of_site() -> QuerySet[Report]:
    """The first report of each text, even if it was pasted to several products."""
    routed = Report.objects.exclude(deployment=None)
    texts = _news(routed, list(_imports(routed))).values("voice")
    return Report.objects.filter(pk__in=texts.annotate(first=Min("pk")).values("first"))


class ReportHistory:
    """What the site has heard of one deployment. It gives queries, and holds no report."""

    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment

    @cached_property
    def _import_days(self) -> list[dict[str, Any]]:
        return list(_imports(self.deployment.reports.all()))

    def voices(self, among: QuerySet[Report] | None = None) -> QuerySet[Report]:
        """The reports that count: of all the deployment's, or `among` some of them."""
        reports = self.deployment.reports.all()
        earlier = reports.filter(_NEWS, voice=OuterRef("voice"), pk__lt=OuterRef("pk"))
        found = _news(reports if among is None else among, self._import_days)
        return found.filter(~Exists(earlier))

    def monitored(self, channel: str, days: list[date]) -> list[bool]:
        """Say on which days the site took reports by this channel, so that none means zero."""
        if channel == Channel.IMPORTED:
            filed = {row["day"] for row in self._import_days if row["lead"] > 0}
            since = min(filed, default=date.max)
            return [
                day >= since and not filed.isdisjoint(days_from(day, DELAY + 1)) for day in days
            ]
        since = self.listed_on if channel == Channel.FIRST_HAND else self._first_relayed_on
        return [day >= since for day in days]

    @cached_property
    def listed_on(self) -> date:
        """Since when anyone could report on it here."""
        entries = Entry.objects.filter(
            model=self.deployment._meta.label_lower, record_id=self.deployment.pk
        )
        return (entries.aggregate(at=Min("event__recorded_at"))["at"] or clock.now()).date()

    @cached_property
    def _first_relayed_on(self) -> date:
        relayed = self.deployment.reports.filter(_NEWS, channel=Channel.RELAYED)
        first = relayed.aggregate(at=Min("received_at"))["at"]
        return first.date() if first else date.max


def days_from(start: date, count: int) -> list[date]:
    return [start + timedelta(days=n) for n in range(count)]
