"""Which reports are held, and when retention reaches the others."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest

from core import clock
from core.actors import Actor
from incidents.models import Contest, Evidence, Message, Report
from incidents.models.retention import ErasureRequest, ExpiryWarning, Hold
from incidents.reports import access, holding


def period() -> timedelta | None:
    return timedelta(days=min(settings.RETENTION_DAYS, 36_500)) or None


def notice() -> timedelta:
    return timedelta(days=min(settings.RETENTION_WARNING_DAYS, 3_650))


def holds(viewer: Actor) -> QuerySet[Hold]:
    found = Hold.objects.select_related("deployment").order_by("-pk")
    return found if viewer.is_operator else found.none()


def under_hold() -> Q:
    """A filter for the reports that the operator's holds cover."""
    return holding.covered_by(holding.operators_holds())


def held() -> QuerySet[Report]:
    """Find the reports under a hold: the operator's, or another app's, such as a legal clock."""
    return Report.objects.filter(holding.covered_by(holding.all_holds()))


def is_held(report: Report) -> bool:
    return held().filter(pk=report.pk).exists()


def living() -> QuerySet[Report]:
    """The unerased reports, each with `active_at`: when its reporter last added anything.

    The team cannot extend that time.
    """
    added = [
        rows.filter(report=OuterRef("pk")).order_by().values("report").annotate(last=Max(field))
        for rows, field in (
            (Message.objects.filter(from_reporter=True), "sent_at"),
            (Contest.objects.all(), "made_at"),
            (Evidence.objects.all(), "answered_at"),
        )
    ]
    moments = [Coalesce(Subquery(rows.values("last")), "received_at") for rows in added]
    return Report.objects.filter(erased_at=None).annotate(active_at=Greatest(*moments))


def unheld() -> QuerySet[Report]:
    return living().exclude(pk__in=held().values("pk"))


def warned() -> QuerySet[Report]:
    """Reports whose expiry warning stands: nothing was added, and the period has not grown."""
    if not (kept_for := period()):
        return living().none()
    return unheld().filter(
        expiry_warning__given_at__gte=F("active_at"),
        expiry_warning__erase_at__gte=F("active_at") + kept_for,
    )


def to_warn() -> QuerySet[Report]:
    if not (kept_for := period()):
        return living().none()
    due = Q(active_at__lte=clock.now() + notice() - kept_for)
    return unheld().filter(due, expiry_warning=None)


def expiring(viewer: Actor) -> QuerySet[ExpiryWarning]:
    visible = access.reports(viewer) if viewer.is_operator else access.inside_reports(viewer)
    found = ExpiryWarning.objects.filter(report__in=warned().filter(pk__in=visible).values("pk"))
    return found.select_related("report__deployment").order_by("erase_at", "pk")


def waiting(viewer: Actor) -> QuerySet[ErasureRequest]:
    found = ErasureRequest.objects.order_by("pk")
    return found if viewer.is_operator else found.none()


@dataclass(frozen=True)
class Outlook:
    erase_at: datetime | None  # by retention, as things stand
    is_warned: bool
    requested_at: datetime | None


def outlook(report: Report) -> Outlook:
    """What a reporter is told of their report's retention.

    A hold is not given away until its reporter asks for erasure.
    """
    request = ErasureRequest.objects.filter(report=report).first()
    erase_at = (
        warned().filter(pk=report.pk).values_list("expiry_warning__erase_at", flat=True).first()
    )
    is_warned = erase_at is not None
    if not is_warned and (kept_for := period()):
        active_at = living().filter(pk=report.pk).aggregate(last=Max("active_at"))["last"]
        erase_at = active_at and max(active_at + kept_for, clock.now() + notice())
    return Outlook(erase_at, is_warned, request.made_at if request else None)
