"""Plotly figures for the dashboard."""

from analytics.charts import curves, rows
from analytics.dashboard.selectors import Bar, Dashboard
from core.web.charts import Figure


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
    return {
        "data": [trace],
        "layout": {"height": 260, "xaxis": {"type": "date", "showgrid": False}},
    }


def _rows(bars: list[Bar]) -> Figure:
    return rows([bar.name for bar in bars], [bar.count for bar in bars])
