"""The explorer's own Plotly figures, each drawn from its table's rows."""

from collections import defaultdict
from collections.abc import Mapping
from textwrap import shorten, wrap
from typing import Any

from analytics.charts import LEGEND
from core.web.charts import Figure, label

Rows = list[list[Any]]
MOST_ROWS = 20
SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "x", "star", "circle-open"]


def _by(rows: Rows, column: int) -> list[tuple[str, Rows]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return sorted(groups.items())


def _lines(text: str, width: int) -> str:
    return "<br>".join(map(label, wrap(text, width)))


def trends(rows: Rows) -> Figure:
    def bars(source: str, own: Rows) -> dict[str, Any]:
        return {"type": "bar", "name": source, "x": [r[0] for r in own], "y": [r[2] for r in own]}

    is_yearly = all(len(row[0]) == 4 for row in rows)
    layout = {
        "height": 380,
        "barmode": "stack",
        "xaxis": {"type": "date", "showgrid": False, "tickformat": "%Y" if is_yearly else "%b %Y"},
        "yaxis": {"title": {"text": "Incidents"}},
    }
    return {"data": [bars(*group) for group in _by(rows, 1)], "layout": layout | LEGEND}


def heatmap(columns: list[str], rows: Rows) -> Figure:
    rows = rows[:MOST_ROWS]
    counts = [row[1:-1] for row in rows]
    trace = {
        "type": "heatmap",
        "z": counts,
        "text": [[count or "" for count in row] for row in counts],
        "texttemplate": "%{text}",
        "colorscale": [[0, "--surface"], [1, "--accent"]],
        "zmin": 0,
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }

    def axis(names: list[str], **more: Any) -> dict[str, Any]:
        return {"tickvals": list(range(len(names))), "ticktext": names, "showgrid": False, **more}

    layout = {
        "height": 170 + 38 * len(rows),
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
            "marker": {"symbol": symbol, "size": 6 if len(rows) > 300 else 11, "opacity": 0.8},
        }
        for (harm, own), symbol in zip(_by(rows, 2), SYMBOLS, strict=False)
    ]
    hidden = {"visible": False, "fixedrange": False}
    layout = {"height": 640, "xaxis": hidden, "yaxis": hidden, "hovermode": "closest"}
    return {"data": data, "layout": layout | LEGEND}


def funnel(counts: Mapping[str, int]) -> Figure:
    trace = {
        "type": "funnel",
        "y": list(counts),
        "x": list(counts.values()),
        "textinfo": "value",
        "hoverinfo": "skip",
        "connector": {"fillcolor": "--tint"},
    }
    return {"data": [trace], "layout": {"height": 360, "yaxis": {"showgrid": False}}}
