"""Estimates and their intervals, drawn against a threshold."""

from collections.abc import Sequence
from textwrap import wrap

from core.web.charts import Figure, label
from monitoring.engine.outcomes import RATIO, Result, Rule
from monitoring.engine.proportions import Estimate
from monitoring.engine.sensitivity import Ranking, Sensitivity

MAX_ROWS = 40


def _forest(names: Sequence[str], series: dict[str, list[Estimate]], rule: Rule) -> Figure | None:
    if not 0 < len(names) <= MAX_ROWS:
        return None
    data = [
        {
            "name": label(name),
            "mode": "markers",
            "marker": {"size": 9, "symbol": ("circle", "diamond")[place]},
            "x": [found.value for found in estimates],
            "y": [row + 0.3 * (place - (len(series) - 1) / 2) for row in range(len(names))],
            "error_x": {
                "array": [found.high - found.value for found in estimates],
                "arrayminus": [found.value - found.low for found in estimates],
                "width": 0,
            },
            "hoverinfo": "x",
        }
        for place, (name, estimates) in enumerate(series.items())
    ]
    line = {"type": "line", "x0": rule.threshold, "x1": rule.threshold, "y0": 0, "y1": 1}
    title = "Impact ratio" if rule.measure == RATIO else "Rate of harm"
    layout = {
        "height": 70 + (30 + 10 * len(series)) * len(names),
        "showlegend": len(series) > 1,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        "shapes": [line | {"yref": "paper", "line": {"color": "--red", "dash": "dot"}}],
        "xaxis": {
            "title": {"text": title},
            "rangemode": "tozero",
            "tickformat": ".2f" if rule.measure == RATIO else ".0%",
        },
        "yaxis": {
            "tickvals": list(range(len(names))),
            "ticktext": ["<br>".join(map(label, wrap(n, 22, max_lines=2))) for n in names],
            "range": [len(names) - 0.5, -0.5],
            "showgrid": False,
        },
    }
    return {"data": data, "layout": layout}


def of_groups(result: Result, rule: Rule) -> Figure | None:
    found = {group.name: group.measured for group in result.groups if group.measured}
    return _forest(list(found), {"": list(found.values())}, rule)


def of_conditions(examined: Sensitivity, rule: Rule) -> Figure | None:
    found = {
        condition.value if "×" in condition.factor else f"{condition.factor}: {condition.value}": (
            worst.measured
        )
        for condition in examined.conditions
        if (worst := condition.result.worst) and worst.measured
    }
    return _forest(list(found), {"": list(found.values())}, rule)


def of_ranking(ranking: Ranking, first: str, second: str, rule: Rule) -> Figure | None:
    contests = ranking.contests
    names = [
        c.value if "×" in c.factor else f"{c.factor}: {c.value}".removesuffix(": ")
        for c in contests
    ]
    series = {first: [c.first for c in contests], second: [c.second for c in contests]}
    return _forest(names, series, rule)
