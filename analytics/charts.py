"""Plotly figures for the dashboard."""

from typing import Any

from analytics.selectors import Bar, Dashboard, Step
from core.web.charts import Figure, label


def figures(board: Dashboard) -> dict[str, Figure]:
    return {
        "over_time": _columns(board.over_time),
        "by_deployer": _rows(board.by_deployer),
        "by_model": _rows(board.by_model),
        "by_state": _rows(board.by_state),
        "time_to_fix": _curve(board.time_to_fix),
    }


def _columns(bars: list[Bar]) -> Figure:
    trace = {"type": "bar", "x": [bar.name for bar in bars], "y": [bar.count for bar in bars]}
    return {
        "data": [trace],
        "layout": {"height": 260, "xaxis": {"type": "date", "showgrid": False}},
    }


def _rows(bars: list[Bar]) -> Figure:
    counts = [bar.count for bar in bars]
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": [label(bar.name) for bar in bars],
        "x": counts,
        "text": [f"{count:,}" for count in counts],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    layout = {
        "height": 20 + 30 * len(bars),
        "yaxis": {
            "type": "category",
            "autorange": "reversed",
            "ticksuffix": " ",
            "showgrid": False,
        },
        "xaxis": {"visible": False},
    }
    return {"data": [trace], "layout": layout}


def _curve(steps: list[Step]) -> Figure:
    def line(values: list[float | None], **more: Any) -> dict[str, Any]:
        days = [0, *(step.days for step in steps)]
        return {"x": days, "y": [0, *values], "mode": "lines", **more}

    edge = {"line": {"shape": "hv", "width": 0}, "hoverinfo": "skip"}
    data = [
        line([step.low for step in steps], **edge),
        line([step.high for step in steps], fill="tonexty", **edge),
        line([step.share for step in steps], line={"shape": "hv"}, hoverinfo="x+y"),
    ]
    layout = {
        "height": 320,
        "xaxis": {"title": {"text": "Days since the first report"}, "showgrid": False},
        "yaxis": {"tickformat": ".0%", "range": [0, 1.02]},
    }
    return {"data": data, "layout": layout}
