"""The explorer's views. Each gives one table, and the chart that is drawn from it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from datetime import date
from typing import Any

from django.db.models import Min
from django.urls import reverse

from analytics import charts, loop
from analytics.explorer import figures, meaning
from analytics.explorer.question import DIMENSIONS
from analytics.explorer.selectors import DAY, SITE, UNKNOWN, Case, Selection
from analytics.statistics import Share
from core.web.charts import Figure
from incidents import states
from incidents.states import State

INTERVAL = ["share", "low", "high"]


@dataclass
class Answer:
    columns: list[str]
    rows: list[list[Any]]
    figure: Figure | None
    notes: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # where each row leads, if rows do


def _with_interval(part: int, whole: int) -> list[float | None]:
    share = Share(part, whole)
    return [x if x is None else round(x, 4) for x in (share.value, *share.interval)]


def _left_out(count: int, why: str) -> list[str]:
    return [f"Left out: {count:,} {why}."] if count else []


def _behind(selection: Selection, **cell: str) -> str:
    """The address of the list that a count counts."""
    return reverse("explore_view", args=["list"]) + selection.question.query(**cell)


def trends(selection: Selection) -> Answer:
    """Count incidents over time, each when the first of its selected harms occurred."""
    cases, split = selection.cases, selection.asked["split"]
    by_year = selection.asked["period"] == "year" or (
        not selection.asked["period"] and len({case.year for case in cases} - {None}) > 3
    )

    def period(year: int | None, day: date | None) -> str:
        return str(year or "") if by_year else day.isoformat()[:7] if day else ""

    dated = [(when, case) for case in cases if (when := period(case.year, case.day))]
    incidents = Counter((when, name) for when, case in dated for name in case.values(split))
    reports: Counter[tuple[str, str]] = Counter()
    if split == "source":
        firsts = selection.reports.values_list("deployment", "voice").annotate(first=Min(DAY))
        reports.update((period(day.year, day), SITE) for *_, day in firsts)
    columns = ["period", split, "incidents", *(["reports"] if split == "source" else [])]
    rows: list[list[Any]] = [
        [*key, incidents[key], reports[key] if key[1] == SITE else None][: len(columns)]
        for key in sorted({*incidents, *reports}, reverse=True)
    ]
    links = [
        _behind(selection, rows="year", row=row[0], columns=split, column=row[1])
        for row in rows
        if by_year
    ]
    unit = "year" if by_year else "month"
    notes = _left_out(len(cases) - len(dated), f"entries whose {unit} is not known")
    return Answer(columns, rows, figures.trends(rows, links), notes, links)


def harms(selection: Selection) -> Answer:
    """Cross-tabulate incidents by two chosen facts, such as model and kind of harm.

    An incident counts for each of its models, developers and deployers, so rows overlap.
    """
    down, across = selection.asked["rows"], selection.asked["columns"]
    cells: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for case in selection.cases:
        for name in case.facts.get(down, ()):
            cells[name].update(case.values(across))
            totals[name] += 1
    names = sorted(
        {name for row in cells.values() for name in row}, key=lambda n: (n == UNKNOWN, n)
    )
    ranked = sorted(totals, key=lambda name: (-totals[name], name))
    rows = [[name, *(cells[name][column] for column in names), totals[name]] for name in ranked]

    def behind(row: str, column: str = "") -> str:
        return _behind(selection, rows=down, row=row, columns=across, column=column)

    unnamed = sum(not case.facts.get(down) for case in selection.cases)
    notes = _left_out(unnamed, f"with no known {DIMENSIONS[down].lower()}")
    figure = figures.heatmap(names, rows, behind)
    return Answer([down, *names, "all"], rows, figure, notes, [behind(name) for name in ranked])


def listing(selection: Selection) -> Answer:
    """The incidents behind the counts, the newest first."""
    cases = sorted(selection.cases, key=_when, reverse=True)
    facts = ["deployer", "developer", "model", "harm"]
    rows = [
        [
            case.title,
            case.source,
            _when(case),
            *("; ".join(sorted(case.facts[name])) for name in facts),
            getattr(case.record, "licence", ""),
            case.record.get_absolute_url(),
        ]
        for case in cases
    ]
    notes = [f"{len(rows):,} listed.", *(f"{DIMENSIONS[n]}: {v}." for n, v in selection.cell)]
    columns = ["title", "source", "when", *facts, "licence", "link"]
    return Answer(columns, rows, None, [" ".join(notes)], [row[-1] for row in rows])


def _when(case: Case) -> str:
    return case.day.isoformat()[:7] if case.day else str(case.year or "")


def map_of_meaning(selection: Selection) -> Answer:
    """Plot incidents so that those about like problems lie near each other.

    The axes, and the gaps between clusters, mean nothing.
    """
    placed, readable = meaning.place(selection)
    rows: list[list[Any]] = [
        [case.title, case.source, case.values("harm")[0], x, y, case.record.get_absolute_url()]
        for case, (x, y) in placed
    ]
    notes = [
        *_left_out(
            len(selection.cases) - readable, "not yet embedded, or with no text that you may read"
        ),
        *_left_out(readable - len(rows), "more than the map holds; filter to see them"),
    ]
    columns = ["title", "source", "harm", "x", "y", "link"]
    return Answer(columns, rows, figures.scatter(rows), notes, [row[-1] for row in rows])


def funnel(selection: Selection) -> Answer:
    """Where incidents stand today. Recent ones have had less time: see the waiting times."""
    every = loop.journeys(selection.histories)
    travelled = [item for item in every if not item.is_only_counted]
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
    for row in rows[:1]:
        row[-2:] = None, None  # all were reported, with no error
    notes = [f"{reached[State.DISMISSED]:,} of those answered were dismissed."]
    notes += _left_out(len(every) - len(travelled), "only counted, with no answer owed")
    return Answer(["stage", "incidents", *INTERVAL], rows, figures.funnel(counts), notes)


def times(selection: Selection) -> Answer:
    """Kaplan-Meier curves of waiting times, so that incidents still waiting count.

    One whose fix failed is still waiting for a fix. Dismissed ones wait for an answer only.
    """
    found = loop.times(loop.journeys(selection.histories))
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
    return Answer(["step", "days", *INTERVAL, "at_risk"], rows, figure, notes)


def fixes(selection: Selection) -> Answer:
    """What became of each fix that landed. Shares are of those whose verdict is in."""
    found = loop.fixes_for(selection.reports)
    counts = Counter(loop.outcomes(found).values())
    *decided, early = loop.Outcome
    whole = counts.total() - counts[early]
    rows: list[list[Any]] = [
        [item.value, counts[item], *_with_interval(counts[item], whole)] for item in decided
    ]
    rows.append([early.value, counts[early], None, None, None])
    notes = [f"Held because {name}: {n:,}." for name, n in loop.grounds(found).items()]
    figure = charts.rows([str(item.label) for item in loop.Outcome], [row[1] for row in rows])
    return Answer(["outcome", "fixes", *INTERVAL], rows if counts else [], figure, notes)


@dataclass(frozen=True)
class View:
    title: str
    answer: Callable[[Selection], Answer]
    settings: tuple[str, ...] = ()
    has_entries: bool = True  # catalogues know nothing of the loop

    @property
    def method(self) -> str:
        return " ".join((self.answer.__doc__ or "").split())


VIEWS = {
    "trends": View("Trends", trends, ("period", "split")),
    "harms": View("Models and harms", harms, ("rows", "columns")),
    "map": View("Map by meaning", map_of_meaning),
    "list": View("Incidents", listing, ("rows", "row", "columns", "column")),
    "funnel": View("The loop", funnel, has_entries=False),
    "times": View("Waiting times", times, has_entries=False),
    "fixes": View("Whether fixes hold", fixes, has_entries=False),
}
