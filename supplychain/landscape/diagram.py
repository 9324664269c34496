"""The Sankey diagram from providers, through root models, to sectors."""

from collections import defaultdict

from core.web.charts import Figure, label
from supplychain.landscape.concentration import Landscape

MAX_ROOTS = 12  # the rest are drawn as one
COLOURS = ("13,130,126", "214,138,20", "66,118,196", "196,78,66", "74,150,84", "142,102,186")
GREY = "128,138,142"


def sankey(landscape: Landscape) -> Figure:
    drawn = [share.root for share in landscape.overall.shares[:MAX_ROOTS]]
    colours = dict(zip(drawn, COLOURS, strict=False))
    nodes: dict[tuple[int, str], str] = {}  # (column, name): colour
    flows: dict[tuple[tuple[int, str], tuple[int, str], str], float] = defaultdict(float)
    for market in landscape.sectors:
        for share in market.shares:
            root, colour = share.root, colours.get(share.root, GREY)
            provider = (0, root.provider.name if root in drawn else "Other providers")
            model, sector = (1, root.name if root in drawn else "Other models"), (2, market.name)
            nodes |= {provider: GREY, model: colour, sector: GREY}
            flows[provider, model, colour] += share.weight
            flows[model, sector, colour] += share.weight
    place = {node: index for index, node in enumerate(nodes)}
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",.1f",
        "valuesuffix": " deployments",
        "textfont": {"shadow": "none"},
        "node": {
            "label": [label(_short(name)) for _, name in nodes],
            "color": [f"rgb({colour})" for colour in nodes.values()],
            "line": {"width": 0},
            "pad": 18,
            "thickness": 12,
        },
        "link": {
            "source": [place[source] for source, _, _ in flows],
            "target": [place[target] for _, target, _ in flows],
            "value": list(flows.values()),
            "color": [f"rgba({colour},0.3)" for _, _, colour in flows],
        },
    }
    rows = max(sum(column == side for column, _ in nodes) for side in (1, 2))
    margin = {"l": 2, "r": 2, "t": 12, "b": 12}
    return {"data": [trace], "layout": {"height": 120 + 42 * rows, "margin": margin}}


def _short(name: str) -> str:
    return name if len(name) <= 32 else f"{name[:31]}…"
