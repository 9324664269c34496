"""Which reports a hold covers: those in its place now, and all that have been there since."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from core import erasure
from core.actors import SYSTEM
from core.db.batches import batches
from core.extensions import members
from core.log import events
from core.models import Audited
from incidents.models import Incident, Report
from incidents.models.retention import HeldReport, Hold
from incidents.reports.events import HOLD_FOLLOWED


@dataclass(frozen=True)
class Standing:
    """A hold that has not ended, on exactly one of a report, an incident and a deployment."""

    record: Audited
    incident: Incident | None = None
    report_id: int | None = None
    deployment_id: int | None = None

    @property
    def name(self) -> str:
        return f"{self.record._meta.label_lower}:{self.record.pk}"


def operators_holds() -> list[Standing]:
    found = Hold.objects.filter(lifted_at=None).select_related("incident")
    return [Standing(hold, hold.incident, hold.report_id, hold.deployment_id) for hold in found]


def all_holds() -> list[Standing]:
    sources = members(erasure.HoldSource)
    needs = (need for source in sources for need in source.records().select_related("incident"))
    return [*operators_holds(), *(Standing(need, need.incident) for need in needs)]


def covered_by(holds: Sequence[Standing]) -> Q:
    followed = HeldReport.objects.filter(hold__in=[hold.name for hold in holds])
    return (
        Q(pk__in=[hold.report_id for hold in holds if hold.report_id])
        | Q(incident__in=[hold.incident.current().pk for hold in holds if hold.incident])
        | Q(deployment__in=[hold.deployment_id for hold in holds if hold.deployment_id])
        | Q(pk__in=followed.values("report"))
    )


def before_moves(deployment_id: int) -> None:
    """Tie the holds on a deployment's incidents to their reports. The caller has its lock."""
    for hold in all_holds():
        if hold.incident and hold.incident.deployment_id == deployment_id:
            tie(hold, untied(hold, Report.objects.filter(incident=hold.incident.current())))


def before_routing(report: Report) -> None:
    """Tie the holds on a report's deployment to the report. The caller has its lock."""
    for hold in operators_holds():
        if hold.deployment_id and hold.deployment_id == report.deployment_id:
            tie(hold, untied(hold, Report.objects.filter(pk=report.pk)))


def untied(hold: Standing, reports: QuerySet[Report]) -> list[int]:
    tied = HeldReport.objects.filter(hold=hold.name, report=OuterRef("pk"))
    return list(reports.filter(~Exists(tied), erased_at=None).values_list("pk", flat=True))


def tie(hold: Standing, report_ids: Iterable[int]) -> None:
    """Record which reports a hold covers, so that it follows them.

    The event is about no incident, so that no timeline gives the hold away.
    """
    for ids in batches(report_ids):
        rows = HeldReport.objects.bulk_create(HeldReport(hold=hold.name, report_id=i) for i in ids)
        events.record(SYSTEM, HOLD_FOLLOWED, created=rows)
