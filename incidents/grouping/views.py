"""The pages of patterns."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.web.middleware import Request
from core.web.pages import paginate
from incidents.grouping import selectors
from supplychain.lineage.graph import Traces


@login_required
@require_safe
def pattern_list(request: Request) -> HttpResponse:
    page, traces = paginate(request, selectors.patterns(request.viewer), 20), Traces()
    views = [selectors.view(request.viewer, pattern, traces) for pattern in page]
    return render(request, "incidents/grouping/patterns.html", {"page": page, "patterns": views})


@login_required
@require_safe
def pattern(request: Request, pk: int) -> HttpResponse:
    found = selectors.patterns(request.viewer).filter(pk=selectors.leads_to(pk)).first()
    if found is None:
        raise Http404
    if found.pk != pk:
        return redirect(found)
    return render(
        request, "incidents/grouping/pattern.html", {"view": selectors.view(request.viewer, found)}
    )
