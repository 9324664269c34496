"""Signals' charts, each with the table of its figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from core.actors import Actor
from core.web.charts import Figure, counts_axis, label
from monitoring.engine import fix
from monitoring.models.signals import Signal
from monitoring.signals import selectors
from monitoring.signals.services import MAX_KEPT
from supplychain.models import Deployment

Series = Sequence[Mapping[str, Any]]
Marks = list[tuple[str, str]]  # a day, and what happened on it
LEGEND = {"showlegend": True, "legend": {"orientation": "h", "y": -0.18}}


@dataclass(frozen=True)
class Chart:
    heading: str
    note: str
    figure: Figure
    columns: list[str]
    rows: list[list[str]]


def of_signal(viewer: Actor, signal: Signal) -> list[Chart]:
    series, facts = selectors.series(viewer, signal), signal.facts
    if signal.kind == Signal.Kind.SUBGROUP:
        return [_batches(series, facts["threshold"])]
    if signal.deployment is None:
        note = "By week, from when three of its deployers and five peers had reported."
        return [_evidence(series, {"evidence": ("Evidence", facts["threshold"])}, note)]
    if signal.kind == Signal.Kind.FIX:
        return _weeks(series, facts["day"])
    lines = {"evidence": ("Evidence", facts["threshold"])}
    return [
        daily(
            signal.deployment, series, "Reports a day", "As it stood when the signal was raised."
        ),
        _evidence(series, lines, "It starts again after each alarm."),
    ]


def daily(deployment: Deployment, series: Series, heading: str, note: str = "") -> Chart:
    shown = deployment.releases.filter(starts_on__range=(series[0]["day"], series[-1]["day"]))
    marks = [(str(release.starts_on), f"Release {release}") for release in shown]
    expected = {"mode": "lines", "line": {"color": "--amber", "width": 2}}
    data = [
        _trace(series, "reports", "Reports", type="bar"),
        _trace(series, "expected", "Expected", **expected),
    ]
    layout = {"yaxis": _counts_axis(series), **LEGEND}
    columns = {"reports": "Reports", "expected": "Expected"}
    return _chart(heading, note, data, layout, series, columns, marks)


def _counts_axis(series: Series) -> dict[str, Any]:
    return counts_axis(row["reports"] for row in series)


def _weeks(series: Series, landed_on: str) -> list[Chart]:
    # Each bar spans the week that it counts.
    week = {"type": "bar", "offset": 0, "width": 6.5 * 86_400_000}
    data, layout = [_trace(series, "reports", "Reports", **week)], {"yaxis": _counts_axis(series)}
    note = "By the day of the harm. Each week is named by its first day."
    marks = [(landed_on, "Fix")]
    charts = [_chart("Reports a week", note, data, layout, series, {"reports": "Reports"}, marks)]
    if after := series[fix.WEEKS :]:
        lines = {
            "evidence": ("That they fell", fix.FELL_AT),
            "against": ("That they have not halved", fix.NOT_HALVED_AT),
        }
        charts.append(
            _evidence(after, lines, "After each week. The first to reach its line decides.")
        )
    return charts


def _batches(series: Series, threshold: int) -> Chart:
    if "evidence" in series[0]:
        note = (
            "After each batch, rounded down to a power of ten so that no count can be worked out."
        )
        return _evidence(series, {"evidence": ("Evidence", threshold)}, note)
    states = [{**row, "state": "Alarm" if row["alarm"] else "No alarm"} for row in series]
    style = {"mode": "lines+markers", "line": {"shape": "hv"}, "marker": {"size": 10}}
    axis = {"categoryorder": "array", "categoryarray": ["No alarm", "Alarm"], "range": [-0.5, 1.5]}
    note = (
        "Each point is a batch. The evidence would give reporters away, so you see only the alarm."
    )
    data = [_trace(states, "state", "Result", **style)]
    return _chart(
        "Batches", note, data, {"yaxis": axis, "height": 200}, states, {"state": "Result"}
    )


def _evidence(series: Series, lines: Mapping[str, tuple[str, int]], note: str) -> Chart:
    """Chart a signal's evidence over time. `lines` gives each line's name and threshold."""
    colours = dict(zip(lines, ("--accent", "--amber"), strict=False))
    data = [
        _trace(series, key, name, mode="lines+markers", line={"color": colours[key]})
        for key, (name, _) in lines.items()
    ]
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1}
    shapes = [
        {**across, "y0": at, "y1": at, "line": {"color": colours[key], "dash": "dash", "width": 1}}
        for key, (_, at) in lines.items()
    ]
    axis = {"type": "log", "dtick": 1, "exponentformat": "none"}
    layout = {"yaxis": axis, "shapes": shapes, **(LEGEND if len(lines) > 1 else {})}
    dashed = " and ".join(f"{at:,}" for _, at in lines.values())
    columns = {key: name for key, (name, _) in lines.items()}
    return _chart("Evidence", f"{note} Dashed: {dashed}.", data, layout, series, columns)


def _trace(series: Series, key: str, name: str, **style: Any) -> dict[str, Any]:
    return {
        "x": [row["day"] for row in series],
        "y": [row[key] for row in series],
        "name": name,
        **style,
    }


def _chart(
    heading: str,
    note: str,
    data: list[dict[str, Any]],
    layout: dict[str, Any],
    series: Series,
    columns: Mapping[str, str],
    marks: Marks | None = None,
) -> Chart:
    upright = {
        "type": "line",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": "--soft", "dash": "dot", "width": 1},
    }
    words = {
        "yref": "paper",
        "y": 1,
        "yanchor": "top",
        "xanchor": "right",
        "showarrow": False,
        "bgcolor": "--surface",  # it may lie over a bar
        "textangle": -90,
    }
    days = {"type": "date", "tickformat": "%-d %b", "showgrid": False}
    if len(series) <= 4:  # else Plotly would repeat a day, at its hours
        days["tickvals"] = [row["day"] for row in series]
    layout = {
        "height": 300,
        "xaxis": days,
        "shapes": [{**upright, "x0": day, "x1": day} for day, _ in marks or ()],
        "annotations": [{**words, "x": day, "text": label(text)} for day, text in marks or ()],
        **layout,
    }
    rows = [[row["day"], *(_cell(row[key]) for key in columns)] for row in series]
    if marks:
        said = (f"{text} on {date.fromisoformat(day):%-d %b}" for day, text in marks)
        note = f"{note} Dotted: {'; '.join(said)}."
    return Chart(heading, note, {"data": data, "layout": layout}, ["Day", *columns.values()], rows)


def _cell(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or "Not tested"
    return (
        f"{value:,.0f}{' or more' if value >= MAX_KEPT else ''}" if value >= 100 else f"{value:g}"
    )
