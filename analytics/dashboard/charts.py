"""Plotly figures for the dashboard."""

from analytics.charts import curves, rows
from analytics.dashboard.selectors import Bar, Dashboard
from core.web.charts import Figure, counts_axis


def figures(board: Dashboard) -> dict[str, Figure]:
    return {
        "over_time": _columns(board.over_time),
        "by_deployer": _rows(board.by_deployer),
        "by_model": _rows(board.by_model),
        "by_state": _rows(board.by_state),
        "time_to_fix": curves({"Fixed": board.time_to_fix}),
    }


def _columns(bars: list[Bar]) -> Figure:
    trace = {"type": "bar", "x": [bar.name for bar in bars], "y": [bar.count for bar in bars]}
    layout = {
        "height": 280,
        "margin": {"b": 52},  # for the dates, which slant on a phone
        "xaxis": {"type": "date", "showgrid": False},
        "yaxis": counts_axis(bar.count for bar in bars),
    }
    return {"data": [trace], "layout": layout}


def _rows(bars: list[Bar]) -> Figure:
    return rows([bar.name for bar in bars], [bar.count for bar in bars])
