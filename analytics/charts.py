"""Plotly figures that several pages draw."""

from collections.abc import Mapping, Sequence
from typing import Any

from analytics.statistics import Step
from core.web.charts import Figure, label

LEGEND = {"showlegend": True, "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02}}


def rows(names: Sequence[str], counts: Sequence[int]) -> Figure:
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": [label(name) for name in names],
        "x": counts,
        "text": [f"{count:,}" for count in counts],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    layout = {
        "height": 20 + 30 * len(names),
        "yaxis": {
            "type": "category",
            "autorange": "reversed",
            "ticksuffix": " ",
            "showgrid": False,
        },
        "xaxis": {"visible": False},
    }
    return {"data": [trace], "layout": layout}


def curves(named: Mapping[str, list[Step]]) -> Figure:
    data: list[dict[str, Any]] = []
    styles = [
        ("--accent", "solid", "rgba(42,157,143,0.18)"),
        ("--amber", "dash", "rgba(230,159,0,0.18)"),
        ("--blue", "dot", "rgba(63,127,196,0.18)"),
    ]
    for (name, steps), (colour, dash, band) in zip(named.items(), styles, strict=False):
        line = {"x": [0, *(step.days for step in steps)], "mode": "lines", "legendgroup": name}
        edge: dict[str, Any] = line | {
            "line": {"shape": "hv", "width": 0, "color": colour},
            "hoverinfo": "skip",
        }
        edge |= {"showlegend": False}
        data += [
            edge | {"y": [0, *(step.low or step.share for step in steps)]},
            edge
            | {"y": [0, *(step.high or step.share for step in steps)]}
            | {"fill": "tonexty", "fillcolor": band},
            line
            | {"y": [0, *(step.share for step in steps)], "name": name, "hoverinfo": "x+y"}
            | {"line": {"shape": "hv", "color": colour, "dash": dash}},
        ]
    layout = {
        "height": 340,
        "xaxis": {"title": {"text": "Days waited"}, "showgrid": False},
        "yaxis": {"title": {"text": "Share done"}, "tickformat": ".0%", "range": [0, 1.02]},
    }
    return {"data": data, "layout": layout | (LEGEND if len(named) > 1 else {})}
