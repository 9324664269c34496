"""The explorer's own Plotly figures, each drawn from its table's rows."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import zip_longest
from textwrap import shorten, wrap
from typing import Any

from analytics.charts import LEGEND
from analytics.explorer.selectors import SITE, UNKNOWN
from core.web.charts import Figure, counts_axis, label

Rows = list[list[Any]]
MAX_ROWS, MAX_YEARS = 20, 16  # drawn; the table has all
SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "x", "star", "circle-open"]

# The theme's colours are made for text, and too alike as areas. These suit light and dark.
COLOURS = [
    "#3f7fc4",
    "#e69f00",
    "#c8553d",
    "#8f6bc2",
    "#56b4e9",
    "#d67aa8",
    "#7a9a2e",
    "#8c6a4a",
    "#2a9d8f",
    "#d4c04a",
    "#5b5f97",
]
FIXED_COLOURS = {SITE: "--accent", UNKNOWN: "#9aa3a6"}


def _colour(name: str, place: int) -> str:
    return FIXED_COLOURS.get(name, COLOURS[place % len(COLOURS)])


def _by(rows: Rows, column: int) -> list[tuple[str, Rows]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return sorted(groups.items())


def _lines(text: str, width: int) -> str:
    return "<br>".join(map(label, wrap(text, width)))


def trends(rows: Rows, links: list[str]) -> Figure:
    """Draw the chart of trends, from rows that have the newest first."""
    linked = [[*row[:3], link] for row, link in zip_longest(rows, links)]
    data = [
        {
            "type": "bar",
            "name": name,
            "x": [row[0] for row in own],
            "y": [row[2] for row in own],
            "customdata": [row[3] for row in own],
            "marker": {"color": _colour(name, place)},
        }
        for place, (name, own) in enumerate(_by(linked, 1))
    ]
    is_yearly = all(len(row[0]) == 4 for row in rows)
    years: dict[str, Any] = {"type": "linear", "tickformat": "d"}
    if is_yearly and rows:
        first, last = int(rows[-1][0]), int(rows[0][0])
        years |= {"range": [max(first, last - MAX_YEARS + 1) - 0.5, last + 0.5]}
        years |= {"dtick": 1 if last - first < 6 else 3, "tick0": last}
    stacks = (sum(row[2] for row in own) for _, own in _by(linked, 0))
    layout = {
        "height": 420,
        "barmode": "stack",
        "xaxis": {"showgrid": False} | (years if is_yearly else {"tickformat": "%b %Y"}),
        "yaxis": {"title": {"text": "Incidents"}} | counts_axis(stacks),
    }
    return {"data": data, "layout": layout | LEGEND}


def heatmap(columns: list[str], rows: Rows, behind: Callable[[str, str], str]) -> Figure:
    rows = rows[:MAX_ROWS]
    counts = [row[1:-1] for row in rows]
    trace = {
        "type": "heatmap",
        "z": counts,
        "text": [[count or "" for count in row] for row in counts],
        "texttemplate": "%{text}",
        "colorscale": [[0, "--surface"], [1, "--accent"]],
        "zmin": 0,
        "showscale": False,
        "customdata": [[behind(row[0], column) for column in columns] for row in rows],
        "hoverinfo": "none",
        "xgap": 2,
        "ygap": 2,
    }

    def axis(names: list[str], **more: Any) -> dict[str, Any]:
        return {"tickvals": list(range(len(names))), "ticktext": names, "showgrid": False, **more}

    layout = {
        "height": 90 + 34 * len(rows),
        "xaxis": axis([_lines(name, 18) for name in columns], side="top", ticks=""),
        "yaxis": axis([_lines(row[0][:40], 20) for row in rows], autorange="reversed", ticks=""),
    }
    return {"data": [trace], "layout": layout}


def scatter(rows: Rows) -> Figure:
    data = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": harm,
            "x": [row[3] for row in own],
            "y": [row[4] for row in own],
            "text": [_lines(f"{shorten(row[0], 160)} ({row[1]})", 40) for row in own],
            "customdata": [row[5] for row in own],
            "hoverinfo": "text",
            "marker": {
                "symbol": SYMBOLS[place],
                "color": _colour(harm, place),
                "size": 7 if len(rows) > 300 else 11,
                "opacity": 0.85,
            },
        }
        for place, (harm, own) in enumerate(_by(rows, 2))
    ]
    hidden = {"visible": False, "fixedrange": False}
    layout = {"height": 640, "xaxis": hidden, "yaxis": hidden, "hovermode": "closest"}
    return {"data": data, "layout": layout | LEGEND}


def funnel(counts: Mapping[str, int]) -> Figure:
    trace = {
        "type": "funnel",
        "y": list(counts),
        "x": list(counts.values()),
        "textinfo": "value+percent initial",
        "hoverinfo": "skip",
        "connector": {"fillcolor": "--tint"},
    }
    return {"data": [trace], "layout": {"height": 360, "yaxis": {"showgrid": False}}}
