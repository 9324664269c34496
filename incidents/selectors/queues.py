"""What waits for a trust team, and what waits for the operator."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from core import clock
from core.actors import Actor
from core.models import Membership
from incidents import states
from incidents.choices import Dismissal
from incidents.models import Contest, Incident, Message, Report
from incidents.selectors import access
from incidents.states import State

_NOT_AI = Q(state=State.DISMISSED, dismissal=Dismissal.NOT_AI_HARM)
VIEWS = {
    "open": ("To do", Q(state__in=states.OPEN) | ~Q(attention="")),
    "landed": ("Awaiting evidence", Q(state=State.FIX_LANDED)),
    "verified": ("Verified", Q(state=State.VERIFIED)),
    "unverified": ("Unverified", Q(state=State.UNVERIFIED)),
    "dismissed": ("Dismissed", Q(state=State.DISMISSED) & ~_NOT_AI),
    "not_ai": ("Not from AI", _NOT_AI),
    "all": ("All", Q(pk__isnull=False)),
}


def by_priority(incidents: QuerySet[Incident]) -> QuerySet[Incident]:
    ordered = incidents.order_by("-priority", "-last_report_at", "pk")
    return ordered.select_related("assignee", "fix").defer("centroid")


def view_counts(incidents: QuerySet[Incident]) -> list[tuple[str, str, int]]:
    counts = incidents.aggregate(
        **{f"n_{name}": Count("pk", filter=which) for name, (_, which) in VIEWS.items()}
    )
    return [(name, label, counts[f"n_{name}"]) for name, (label, _) in VIEWS.items()]


def tray(viewer: Actor) -> QuerySet[Report]:
    """Reports that name no problem. Those whose reporter has since written come first."""
    aside = access.inside_reports(viewer).filter(status=Report.Status.SET_ASIDE, erased_at=None)
    unread = Message.objects.filter(report=OuterRef("pk"), is_unread=True)
    return aside.annotate(has_news=Exists(unread)).order_by("-has_news", "-pk")


def ungrouped(viewer: Actor) -> int:
    return (
        access.inside_reports(viewer).filter(status=Report.Status.WAITING, erased_at=None).count()
    )


@dataclass(frozen=True)
class Inbox:
    to_route: QuerySet[Report]
    quarantined: QuerySet[Report]
    contests: QuerySet[Contest]
    overdue: QuerySet[Incident]
    unclaimed: QuerySet[Incident]


def inbox(viewer: Actor) -> Inbox:
    viewer.require_operator()
    reports = access.reports(viewer).filter(erased_at=None).select_related("organisation")
    new = by_priority(access.live_incidents(viewer).filter(state=State.NEW, answered_at=None))
    is_claimed = Exists(Membership.objects.filter(organisation=OuterRef("deployment__deployer")))
    return Inbox(
        to_route=reports.filter(deployment=None, status=Report.Status.WAITING).order_by("pk"),
        quarantined=reports.filter(status=Report.Status.QUARANTINED).order_by("-pk"),
        contests=contests(viewer).filter(upheld=None).order_by("pk"),
        overdue=new.filter(
            is_claimed, first_report_at__lt=clock.now() - timedelta(days=settings.ANSWER_DAYS)
        ),
        unclaimed=new.filter(~is_claimed),
    )


def contests(viewer: Actor) -> QuerySet[Contest]:
    everything = Contest.objects.select_related("report__incident", "dismissal__incident")
    return everything if viewer.is_operator else everything.none()
