"""What waits for a trust team, and what waits for the operator."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import (
    Case,
    Count,
    DateTimeField,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from core import clock
from core.actors import Actor
from core.db.counting import Counted, count_each
from core.models import Entry, Membership
from incidents import states
from incidents.choices import Dismissal
from incidents.fixes.events import FAILURES
from incidents.models import Contest, Incident, Message, Report
from incidents.models.incidents import ONLY_COUNTED, TO_DO
from incidents.reports import access
from incidents.states import State
from supplychain.duties import tiers
from supplychain.duties.selectors import tier_sql
from supplychain.models.duties import Tier

MAX_COUNTED = 2000
_NOT_AI = Q(state=State.DISMISSED, dismissal=Dismissal.NOT_AI_HARM)
_OTHER_REASONS = [reason for reason in Dismissal if reason != Dismissal.NOT_AI_HARM]
_HAS_FAILED = Q(state__in=states.FAILED)
UNANSWERED = Q(state=State.NEW, answered_at=None, owed_since__isnull=False) | _HAS_FAILED
VIEWS = {
    "open": ("To do", TO_DO | ~Q(attention="")),
    "unanswered": ("Answer due", UNANSWERED),
    "counted": ("Only counted", ONLY_COUNTED),
    "landed": ("Awaiting evidence", Q(state=State.FIX_LANDED)),
    "verified": ("Verified", Q(state=State.VERIFIED)),
    "unverified": ("Unverified", Q(state=State.UNVERIFIED)),
    "dismissed": ("Dismissed", Q(state=State.DISMISSED, dismissal__in=_OTHER_REASONS)),
    "not_ai": ("Not from AI", _NOT_AI),
    "all": ("All", Q(pk__isnull=False)),
}


def with_due_dates(incidents: QuerySet[Incident]) -> QuerySet[Any]:
    """Adds `answer_due_at`, by the deployment's risk tier, and `is_overdue`.

    The time runs from when a new incident became a task, or a fix was found to have failed.
    """
    failures = Entry.objects.filter(
        model="incidents.incident",
        record_id=OuterRef("pk"),
        kind__in=FAILURES,
    )
    failed_at = Subquery(failures.order_by("-event").values("event__recorded_at")[:1])
    since = Case(
        When(_HAS_FAILED, then=Coalesce(failed_at, "first_report_at")), default=F("owed_since")
    )
    allowed = Case(
        *(
            When(Exact(tier_sql("deployment"), tier.value), then=Value(timedelta(tiers.days(tier))))
            for tier in Tier
        )
    )
    due = Case(When(UNANSWERED, then=since + allowed), output_field=DateTimeField())
    is_overdue = Case(When(answer_due_at__lt=clock.now(), then=True), default=False)
    return incidents.annotate(answer_due_at=due).annotate(is_overdue=is_overdue)


def by_priority(incidents: QuerySet[Incident]) -> QuerySet[Any]:
    ordered = with_due_dates(incidents).order_by("-priority", "-last_report_at", "pk")
    return ordered.select_related("assignee", "fix").defer("centroid")


def view_counts(incidents: QuerySet[Incident], *, is_search: bool) -> dict[str, Counted]:
    """Count the incidents in each view of the queue.

    A search is costly, so it is run once and counted in full.
    """
    if is_search:
        filtered = {f"n_{name}": Count("pk", filter=which) for name, (_, which) in VIEWS.items()}
        counts = list(map(Counted, incidents.aggregate(**filtered).values()))
    else:
        counts = count_each([incidents.filter(which) for _, which in VIEWS.values()], MAX_COUNTED)
    return dict(zip(VIEWS, counts, strict=True))


def tray(viewer: Actor) -> QuerySet[Report]:
    """Reports that name no problem. Those whose reporter has since written come first."""
    aside = access.inside_reports(viewer).filter(status=Report.Status.SET_ASIDE, erased_at=None)
    return _news_first(aside, "-pk")


def _news_first(reports: QuerySet[Report], then: str) -> QuerySet[Report]:
    unread = Message.objects.filter(report=OuterRef("pk"), is_unread=True)
    return reports.annotate(has_news=Exists(unread)).order_by("-has_news", then)


def ungrouped(viewer: Actor) -> QuerySet[Report]:
    return access.inside_reports(viewer).filter(status=Report.Status.WAITING, erased_at=None)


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
    incidents = by_priority(access.live_incidents(viewer))
    is_claimed = Exists(Membership.objects.filter(organisation=OuterRef("deployment__deployer")))
    return Inbox(
        to_route=_news_first(reports.filter(deployment=None, status=Report.Status.WAITING), "pk"),
        quarantined=_news_first(reports.filter(status=Report.Status.QUARANTINED), "-pk"),
        contests=contests(viewer).filter(upheld=None).order_by("pk"),
        overdue=incidents.filter(is_claimed, UNANSWERED, answer_due_at__lt=clock.now()),
        unclaimed=incidents.filter(~is_claimed, UNANSWERED | ~Q(attention="")),
    )


def contests(viewer: Actor) -> QuerySet[Contest]:
    everything = Contest.objects.select_related(
        "report__incident", "dismissal__incident", "downgrade"
    )
    return everything if viewer.is_operator else everything.none()
