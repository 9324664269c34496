"""The public page of the supply chain as a whole, and its table."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core import clock
from core.files.tables import csv_lines
from core.web.pages import download
from supplychain.landscape import concentration, diagram

COLUMNS = (
    "date",
    "sector",
    "in_use",
    "with_known_model",
    "herfindahl",
    "root_model",
    "provider",
    "deployments",
    "weight",
    "share",
)


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    found = concentration.landscape()
    context = {
        "landscape": found,
        "markets": [found.overall, *found.sectors],
        "figure": diagram.sankey(found) if found.overall.known else None,
        "unmodelled_percent": 100 * found.unmodelled / (found.listed or 1),
        "most_roots": diagram.MAX_ROOTS,
        "today": clock.today(),
    }
    return render(request, "supplychain/landscape/page.html", context)


@require_safe
def table(request: HttpRequest) -> HttpResponseBase:
    """A row for each sector and root. A sector with no known model has one with no root."""
    found, today, rows = concentration.landscape(), clock.today(), []
    for market in [found.overall, *found.sectors]:
        sector = (today, market.sector, market.deployments, market.known, market.herfindahl)
        roots: list[tuple[object, ...]] = [
            (s.root, s.root.provider, s.deployments, s.weight, s.share) for s in market.shares
        ]
        rows += [(*sector, *root) for root in roots or [(None,) * 5]]
    return download(csv_lines(COLUMNS, rows), f"concentration-{today}.csv")
