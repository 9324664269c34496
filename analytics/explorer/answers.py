"""The explorer's views. Each gives one table, and the chart that is drawn from it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from datetime import date
from typing import Any

from django.db.models import Min

from analytics import charts, loop
from analytics.explorer import figures, meaning
from analytics.explorer.question import DIMENSIONS
from analytics.explorer.selectors import DAY, SITE, Selection
from analytics.statistics import Share
from core.web.charts import Figure
from incidents import states
from incidents.states import State

UNKNOWN = "Unknown"
INTERVAL = ["share", "low", "high"]


@dataclass
class Answer:
    columns: list[str]
    rows: list[list[Any]]
    figure: Figure
    notes: list[str] = field(default_factory=list)


def _with_interval(part: int, whole: int) -> list[float | None]:
    share = Share(part, whole)
    return [x if x is None else round(x, 4) for x in (share.value, *share.interval)]


def _left_out(count: int, why: str) -> list[str]:
    return [f"Left out: {count:,} {why}."] if count else []


def trends(selection: Selection) -> Answer:
    """An incident counts when its first harm occurred, and a report when its own did."""
    cases = selection.cases
    by_year = selection.asked["period"] == "year" or (
        not selection.asked["period"] and len({case.year for case in cases} - {None}) > 3
    )

    def period(year: int | None, day: date | None) -> str:
        return str(year or "") if by_year else day.isoformat()[:7] if day else ""

    incidents = Counter((period(case.year, case.day), case.source) for case in cases)
    undated = sum(incidents.pop(key) for key in list(incidents) if not key[0])
    reports: Counter[tuple[str, str]] = Counter()
    for *_, day in selection.reports.values_list("deployment", "voice").annotate(first=Min(DAY)):
        reports[period(day.year, day), SITE] += 1
    rows = [
        [*key, incidents[key], reports[key] if key[1] == SITE else None]
        for key in sorted({*incidents, *reports})
    ]
    notes = _left_out(undated, f"entries whose {'year' if by_year else 'month'} is not known")
    return Answer(["period", "source", "incidents", "reports"], rows, figures.trends(rows), notes)


def harms(selection: Selection) -> Answer:
    """A case counts for each of its models, developers and deployers, so rows overlap."""
    down, across = selection.asked["rows"], selection.asked["columns"]
    cells: dict[str, Counter[str]] = defaultdict(Counter)
    for case in selection.cases:
        for name in case.facts.get(down, ()):
            cells[name].update(case.facts.get(across) or [UNKNOWN])
    names = sorted(
        {name for row in cells.values() for name in row}, key=lambda n: (n == UNKNOWN, n)
    )
    rows = [
        [name, *(row[column] for column in names), row.total()]
        for name, row in sorted(cells.items(), key=lambda item: (-item[1].total(), item[0]))
    ]
    unnamed = sum(not case.facts.get(down) for case in selection.cases)
    notes = _left_out(unnamed, f"with no known {DIMENSIONS[down].lower()}")
    return Answer([down, *names, "all"], rows, figures.heatmap(names, rows), notes)


def map_of_meaning(selection: Selection) -> Answer:
    """Near points describe like problems. The axes, and the gaps between clusters, mean nothing."""
    placed, readable = meaning.place(selection)
    rows = [
        [
            *(case.title, case.source, min(case.facts["harm"], default=UNKNOWN)),
            *(x, y, case.record.get_absolute_url()),
        ]
        for case, (x, y) in placed
    ]
    notes = [
        *_left_out(
            len(selection.cases) - readable, "not yet embedded, or with no text that you may read"
        ),
        *_left_out(readable - len(rows), "more than the map holds; filter to see them"),
    ]
    return Answer(["title", "source", "harm", "x", "y", "link"], rows, figures.scatter(rows), notes)


def funnel(selection: Selection) -> Answer:
    """Where incidents stand today. Recent ones have had less time: see the waiting times."""
    travelled = loop.journeys(selection.reports)
    reached = Counter(item.state for item in travelled)
    stages = {
        "Reported": set(State),
        "Answered": set(State) - {State.NEW},
        "Fix planned": states.LANDED | {State.FIX_PLANNED},
        "Fix landed": states.LANDED,
        "Fix has not failed": states.LANDED - states.FAILED,
        "Verified": {State.VERIFIED},
    }
    counts = {name: sum(reached[state] for state in which) for name, which in stages.items()}
    counts["Answered"] += sum(bool(i.answered_at) for i in travelled if i.state == State.NEW)
    rows = [
        [name, n, *_with_interval(n, len(travelled))] for name, n in counts.items() if travelled
    ]
    notes = [f"{reached[State.DISMISSED]:,} of those answered were dismissed."]
    return Answer(["stage", "incidents", *INTERVAL], rows, figures.funnel(counts), notes)


def times(selection: Selection) -> Answer:
    """Kaplan-Meier curves from the first report, so that incidents still waiting count."""
    found = loop.times(loop.journeys(selection.reports))
    rows = [
        [name, *(x if x is None else round(x, 4) for x in astuple(step))]
        for name, waits in found.items()
        for step in waits.curve
    ]
    notes = []
    for name, waits in found.items():
        low, high = waits.median_interval
        bounds = f"{low:g} to {high:g}" if high is not None else f"{low or 0:g} or more"
        median = (
            "Fewer than half so far."
            if waits.median is None
            else f"Median {waits.median:g} days (95% interval: {bounds})."
        )
        done = f"{len(waits.ended):,} done, {len(waits.running):,} still waiting"
        notes.append(f"Time to {name}: {done}. {median}")
    figure = charts.curves({f"Time to {name}": waits.curve for name, waits in found.items()})
    return Answer(["step", "days", *INTERVAL], rows, figure, notes)


def fixes(selection: Selection) -> Answer:
    """What became of each fix that landed. Shares are of those whose verdict is in."""
    counts = Counter(loop.outcomes(loop.fixes_for(selection.reports)).values())
    *decided, early = loop.Outcome
    whole = counts.total() - counts[early]
    rows = [[item.value, counts[item], *_with_interval(counts[item], whole)] for item in decided]
    rows.append([early.value, counts[early], None, None, None])
    figure = charts.rows([str(item.label) for item in loop.Outcome], [row[1] for row in rows])
    return Answer(["outcome", "fixes", *INTERVAL], rows if counts else [], figure)


@dataclass(frozen=True)
class View:
    title: str
    answer: Callable[[Selection], Answer]
    settings: tuple[str, ...] = ()
    has_entries: bool = True  # catalogues know nothing of the loop

    @property
    def method(self) -> str:
        return self.answer.__doc__ or ""


VIEWS = {
    "trends": View("Trends", trends, ("period",)),
    "harms": View("Models and harms", harms, ("rows", "columns")),
    "map": View("Map by meaning", map_of_meaning),
    "funnel": View("The loop", funnel, has_entries=False),
    "times": View("Waiting times", times, has_entries=False),
    "fixes": View("Whether fixes hold", fixes, has_entries=False),
}
