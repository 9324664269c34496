"""The page that lists where the loop broke, and its CSV."""

from collections import Counter

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from audit.breaks import selectors
from audit.breaks.forms import STATES, Filter
from audit.breaks.kinds import Kind
from audit.grants.selectors import current
from core.files.tables import csv_lines
from core.web.middleware import Request
from core.web.pages import download, paginate
from incidents.reports import access

COLUMNS = ("kind", "deployment", "incident", "since", "what", "outcome", "timeline")


@login_required
@require_safe
def index(request: Request) -> HttpResponse:
    viewer = request.viewer
    chosen = Filter(viewer, request.GET)
    found = chosen.of_any_kind()
    counts = Counter(item.kind for item in found)
    standing = Counter(item.kind for item in found if not item.outcome)
    page = paginate(request, chosen.of_its_kind(found), 50)
    context = {
        "asked": chosen.cleaned_data,
        "deployments": access.deployments(viewer),
        "states": STATES,
        "kinds": [(kind, standing[kind], counts[kind] - standing[kind]) for kind in Kind],
        "page": page,
        "breaks": selectors.described(page),
        "own_grants": current(viewer.user) if viewer.user else [],
    }
    return render(request, "audit/breaks/breaks.html", context)


@login_required
@require_safe
def export(request: Request) -> HttpResponseBase:
    rows = [
        (
            item.kind.value,
            item.deployment,
            item.incident_id,
            item.since,
            item.what,
            item.outcome,
            item.timeline and request.build_absolute_uri(item.timeline),
        )
        for item in selectors.described(Filter(request.viewer, request.GET).found())
    ]
    return download(csv_lines(COLUMNS, rows), "breaks.csv")
