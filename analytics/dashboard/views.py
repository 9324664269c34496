"""The dashboard's page."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from analytics.dashboard import charts, snapshots
from core.web.middleware import Request
from incidents.reports import access
from supplychain.registry.selectors import deployments


def slug_in(request: HttpRequest) -> str:
    return request.GET.get("deployment", "").replace("\0", "")


@login_required
@require_safe
def dashboard(request: Request) -> HttpResponse:
    viewer = request.viewer
    board = snapshots.current(viewer, slug_in(request))
    context = {
        "board": board,
        "is_kept": board.reports > snapshots.LARGE,
        "is_stale": snapshots.is_stale(board),
        "figures": charts.figures(board),
        "deployments": (deployments() if viewer.is_researcher else access.deployments(viewer))[
            :200
        ],
    }
    return render(request, "analytics/dashboard/dashboard.html", context)
