"""The dashboard's figures, within what the viewer may count."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Count, QuerySet
from django.db.models.functions import Coalesce, TruncDate

from analytics import loop
from analytics.statistics import Step
from core import clock
from core.actors import Actor
from incidents import states
from incidents.choices import Dismissal
from incidents.models import Incident, Report
from incidents.models.incidents import TO_DO
from incidents.reports import access
from incidents.states import State
from supplychain.lineage.graph import Traces

MAX_BARS = 12
MAX_WEEKS = 104
MAX_STEPS = 200
OTHERS = "Other deployers on your models"
STATE_BARS = (*State.choices, (Dismissal.NOT_AI_HARM, "Not from AI"))


@dataclass(frozen=True)
class Bar:
    name: str
    count: int


@dataclass(frozen=True)
class Dashboard:
    reports: int
    open_incidents: int
    tasks: int  # of those
    verified_incidents: int
    period: str
    over_time: list[Bar]
    by_deployer: list[Bar]
    by_model: list[Bar]
    by_state: list[Bar]
    time_to_fix: list[Step]
    fixed: int
    unfixed: int
    median_days: float | None
    median_interval: tuple[float | None, float | None]
    counted_at: datetime


def dashboard(viewer: Actor, deployment: str = "") -> Dashboard:
    reports = access.counted_reports(viewer)
    is_all = viewer.is_operator or viewer.is_researcher
    named = reports if is_all else access.inside_reports(viewer)
    if deployment:  # a provider cannot single out someone else's deployment
        reports = named = named.filter(deployment__slug=deployment)
    incidents = Incident.objects.filter(pk__in=reports.values("incident"))
    by_state = _by_state(incidents)
    period, over_time = _over_time(reports)
    waits = loop.times(loop.journeys(named))["fix"]
    return Dashboard(
        reports=sum(bar.count for bar in over_time),
        open_incidents=sum(by_state[state] for state in states.OPEN),
        tasks=incidents.filter(TO_DO).count(),
        verified_incidents=by_state[State.VERIFIED],
        period=period,
        over_time=over_time,
        by_deployer=_by_deployer(reports, named),
        by_model=_by_model(viewer, reports, named),
        by_state=[Bar(str(label), by_state[key]) for key, label in STATE_BARS],
        time_to_fix=waits.curve[:: -(len(waits.curve) // MAX_STEPS + 1)][::-1],
        fixed=len(waits.ended),
        unfixed=len(waits.running),
        median_days=waits.median,
        median_interval=waits.median_interval,
        counted_at=clock.now(),
    )


def _bars(counts: Counter[str]) -> list[Bar]:
    return [Bar(name, count) for name, count in counts.most_common(MAX_BARS) if count]


def _over_time(reports: QuerySet[Report]) -> tuple[str, list[Bar]]:
    """Count reports over time, by the day of the harm where the report gives one.

    By the day of filing, an import would be one spike.
    """
    days = reports.annotate(day=Coalesce("occurred_on", TruncDate("received_at")))
    daily = dict(days.values_list("day").annotate(Count("pk")))
    if not daily:
        return "week", []
    first, span = min(daily), (max(daily) - min(daily)).days
    period = "week" if span <= 7 * MAX_WEEKS else "month"

    def start(day: date) -> date:
        return day - timedelta(days=day.weekday()) if period == "week" else day.replace(day=1)

    counts: Counter[date] = Counter()
    for day in (first + timedelta(days=offset) for offset in range(span + 1)):
        counts[start(day)] += daily.get(day, 0)
    return period, [Bar(day.isoformat(), count) for day, count in counts.items()]


def _by_deployer(reports: QuerySet[Report], named: QuerySet[Report]) -> list[Bar]:
    counts = Counter(dict(named.values_list("deployment__deployer__name").annotate(Count("pk"))))
    counts[OTHERS] = reports.count() - counts.total()
    return _bars(counts)


def _by_model(viewer: Actor, reports: QuerySet[Report], named: QuerySet[Report]) -> list[Bar]:
    """Count reports by model. A report counts for each of its models and their ancestors."""
    counts: Counter[str] = Counter()
    traces, own = Traces(), dict(named.values_list("model_set").annotate(Count("pk")))
    for key, count in reports.values_list("model_set").annotate(Count("pk")):
        trace = traces[key]
        for model in {*trace.ai_models, *trace.upstream}:
            is_supplied = model.provider_id in viewer.organisations()
            counts[model.name] += count if is_supplied else own.get(key, 0)
        if not trace.ai_models:
            counts["Model unknown"] += count
    return _bars(counts)


def _by_state(incidents: QuerySet[Incident]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for state, reason, count in incidents.values_list("state", "dismissal").annotate(Count("pk")):
        is_apart = state == State.DISMISSED and reason == Dismissal.NOT_AI_HARM
        counts[reason if is_apart else state] += count
    return counts
